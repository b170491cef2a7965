/* memory.c: look-ups by key, searches of an index, and a scan, over a table of 12 MiB with a few popular rows. */
#include "calibrate/work/random.h"
#include "calibrate/work/work.h"

enum { ROW_BITS = 18, ROWS = 1 << ROW_BITS, FIELDS = 8, LOOK_UPS = 90000, SEARCHES = 15000, SCANNED = ROWS / 4 };

struct row {
    uint32_t key;
    uint32_t next; /* in its bucket; row 0 ends a chain */
    uint32_t fields[FIELDS];
};

struct memory_state {
    struct row rows[ROWS];
    uint32_t buckets[ROWS];
    uint32_t index[ROWS]; /* ascending */
};

/* One to one, so that popular rows lie all over the table. */
static uint32_t scatter(uint32_t rank)
{
    return rank * 2654435761U % ROWS;
}

/* Spread over nine doublings, so that each larger cache holds a little more of what is asked for. */
static uint32_t popular_row(uint32_t *seed)
{
    uint32_t rank = next_random(seed) % ROWS;
    return scatter(rank >> ((next_random(seed) >> 24) * 9 >> 8));
}

static uint32_t key_of(uint32_t row)
{
    return row * 40503U + 1;
}

static uint32_t bucket_of(uint32_t key)
{
    key = (key ^ key >> 15) * 0x85EBCA6BU;
    return (key ^ key >> 13) % ROWS;
}

static void prepare(void *memory)
{
    struct memory_state *state = memory;
    uint32_t seed = 6;
    for (uint32_t i = 1; i < ROWS; i++) {
        struct row *row = &state->rows[i];
        row->key = key_of(i);
        row->next = state->buckets[bucket_of(row->key)];
        state->buckets[bucket_of(row->key)] = i;
        uint32_t random = next_random(&seed);
        for (int field = 0; field < FIELDS; field++)
            row->fields[field] = random >> field;
        state->index[i] = 16 * i + random % 16;
    }
}

static uint32_t digest(const struct row *row)
{
    uint32_t sum = 0;
    for (int field = 0; field < FIELDS - 1; field++)
        sum = fold(sum, row->fields[field]);
    return sum;
}

/* Half of the keys come from the row before, as when a program follows references; the rest could overlap. */
static uint32_t look_up(struct memory_state *state)
{
    uint32_t seed = 7, checksum = 0;
    for (uint32_t i = 0; i < LOOK_UPS; i++) {
        if (i % 2)
            seed = (seed ^ checksum) | 1;
        uint32_t key = key_of(popular_row(&seed));
        uint32_t at = state->buckets[bucket_of(key)];
        while (at && state->rows[at].key != key)
            at = state->rows[at].next;
        checksum = digest(&state->rows[at]) + (i % 2 ? checksum : i);
        state->rows[at].fields[FIELDS - 1] = i; /* when it was last used */
    }
    return checksum;
}

static uint32_t search(const struct memory_state *state)
{
    uint32_t seed = 8, checksum = 0;
    for (int i = 0; i < SEARCHES; i++) {
        uint32_t wanted = 16 * popular_row(&seed), low = 0, high = ROWS - 1;
        while (low < high) {
            uint32_t middle = (low + high) / 2;
            if (state->index[middle] < wanted)
                low = middle + 1;
            else
                high = middle;
        }
        checksum = fold(checksum, digest(&state->rows[low]));
    }
    return checksum;
}

static uint32_t scan(const struct memory_state *state)
{
    uint32_t checksum = 0;
    for (int i = 0; i < SCANNED; i++)
        if (state->rows[i].fields[0] % 16 != 0)
            checksum += digest(&state->rows[i]);
    return checksum;
}

static uint32_t run(void *memory)
{
    struct memory_state *state = memory;
    uint32_t checksum = look_up(state);
    checksum = fold(checksum, search(state));
    return fold(checksum, scan(state));
}

const struct bf_workload bf_work_memory = {sizeof(struct memory_state), prepare, run};
