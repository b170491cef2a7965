#include "plugin/log/merge.h"

/* Only to compare work with waiting: about what a small core manages. */
static const double instructions_per_second = 1e9;
/* An iteration keeps the stretches at its ends, and around its rest, apart. */
enum { STRETCHES_PER_ITERATION = 8 };

struct iteration {
    uint32_t first, last;
    int64_t time;
};

static int longest_first(const void *a, const void *b)
{
    const struct iteration *left = a, *right = b;
    return (left->time < right->time) - (left->time > right->time);
}

/* One that was still open when the next began, as at a region's end, loses its beginning. */
static GArray *list_iterations(struct bf_stretch_record *records, uint32_t length)
{
    GArray *iterations = g_array_new(FALSE, FALSE, sizeof(struct iteration));
    bool is_open = false;
    for (uint32_t i = 0, first = 0; i < length; i++) {
        if (records[i].stretch.flags & BF_STRETCH_BEGINS_ITERATION) {
            records[first].stretch.flags &= is_open ? ~BF_STRETCH_BEGINS_ITERATION : ~0;
            first = i;
            is_open = true;
        }
        is_open &= !records[i].stretch.iterations;
        if (records[i].stretch.iterations)
            g_array_append_vals(iterations, &(struct iteration){first, i, records[i].iteration_time}, 1);
    }
    g_array_sort(iterations, longest_first);
    return iterations;
}

/* The middle one of `group` is left to stand for all `count`. */
static void pool(struct bf_stretch_record *records, const struct iteration *group, guint size, uint64_t count)
{
    uint64_t passed = 0;
    for (const struct iteration *member = group; member < group + size; member++) {
        uint64_t *own = &records[member->last].stretch.iterations;
        bool is_middle = 2 * passed < count && 2 * (passed + *own) >= count;
        passed += *own;
        *own = is_middle ? count : 0;
        for (uint32_t i = member->first; !is_middle && i <= member->last; i++)
            records[i].stretch.flags &= ~(BF_STRETCH_BEGINS_ITERATION | BF_STRETCH_RESTS);
    }
}

/* Groups hold up to `share` of the iterations that are longer, so the slow tail stays sharp. Returns their number. */
static guint group(struct bf_stretch_record *records, const GArray *sorted, double share, bool pools)
{
    const struct iteration *all = (const struct iteration *)sorted->data;
    guint groups = 0;
    uint64_t longer = 0;
    for (guint first = 0, end; first < sorted->len; first = end, groups++) {
        uint64_t count = records[all[first].last].stretch.iterations;
        for (end = first + 1; end < sorted->len; end++) {
            uint64_t more = count + records[all[end].last].stretch.iterations;
            if ((double)more > share * (double)longer)
                break;
            count = more;
        }
        longer += count;
        if (pools)
            pool(records, all + first, end - first, count);
    }
    return groups;
}

static void thin_iterations(struct bf_stretch_record *records, uint32_t length, guint most)
{
    g_autoptr(GArray) iterations = list_iterations(records, length);
    if (iterations->len <= most)
        return;
    double share = 1.0 / most;
    while (group(records, iterations, share, false) > most)
        share *= 1.25;
    group(records, iterations, share, true);
}

static double idle_seconds(const struct bf_stretch *stretch)
{
    return stretch->sleep_seconds + stretch->period_seconds + stretch->outside_seconds + stretch->arrival_seconds;
}

static double weight(const struct bf_stretch_record *record)
{
    const struct bf_stretch *stretch = &record->stretch;
    return 1 + (double)stretch->instructions + (double)stretch->handoff_instructions +
           (double)record->handoff_instructions + idle_seconds(stretch) * instructions_per_second +
           bf_nominal_kernel_instructions((double)stretch->system_calls, (double)stretch->kernel_bytes);
}

static bool must_stay_apart(const struct bf_stretch *first, const struct bf_stretch *second)
{
    return first->iterations || (second->flags & BF_STRETCH_BEGINS_ITERATION) ||
           ((first->flags | second->flags) & BF_STRETCH_RESTS);
}

void bf_stretch_count_wait(struct bf_stretch *sum, const struct bf_stretch_record *record)
{
    sum->handoff_instructions += record->handoff_instructions;
    sum->crowd_instructions += record->crowd_instructions;
    sum->wakeups += record->stretch.after_thread && record->stretch.link == BF_LINK_WAKE;
}

static void absorb_work(struct bf_stretch *sum, const struct bf_stretch *more)
{
    if (more->instructions > sum->instructions) {
        sum->cpus = more->cpus;
        sum->priority = more->priority;
    }
    if (more->lock == sum->lock) {
        sum->locked_instructions += more->locked_instructions;
    } else if (more->locked_instructions > sum->locked_instructions) {
        sum->lock = more->lock;
        sum->locked_instructions = more->locked_instructions;
    }
    sum->instructions += more->instructions;
    for (int reach = 0; reach < BF_REACHES; reach++)
        sum->far_lines[reach] += more->far_lines[reach];
    sum->transfers += more->transfers;
    sum->system_calls += more->system_calls;
    sum->kernel_bytes += more->kernel_bytes;
    sum->page_faults += more->page_faults;
    sum->spawns += more->spawns;
#define ADD(member) sum->member += more->member;
    BF_DEVICE_COUNTS(ADD)
#undef ADD
    for (int operation = 0; operation < BF_OPERATION_COUNT; operation++)
        sum->operations[operation] += more->operations[operation];
}

static void absorb(struct bf_stretch_record *first, const struct bf_stretch_record *second)
{
    struct bf_stretch *sum = &first->stretch;
    const struct bf_stretch *more = &second->stretch;
    if (idle_seconds(sum) > 0 || second->handoff_instructions || more->handoff_instructions ||
        (more->flags & BF_STRETCH_MERGED))
        sum->flags |= BF_STRETCH_MERGED;
    /* The anchor moves back to the first one's start, so the period must take in its sleep. */
    if ((more->flags & BF_STRETCH_ANCHORED) && sum->period_seconds == 0) {
        sum->flags |= BF_STRETCH_ANCHORED;
        sum->period_seconds = more->period_seconds > 0 ? sum->sleep_seconds : 0;
    }
    absorb_work(sum, more);
    bf_stretch_count_wait(sum, second);
    sum->handoff_instructions += more->handoff_instructions;
    sum->crowd_instructions += more->crowd_instructions;
    sum->wakeups += more->wakeups;
    sum->sleeps += more->sleeps;
    sum->ticks += more->ticks;
    sum->sleep_seconds += more->sleep_seconds;
    sum->covered_seconds += more->covered_seconds;
    sum->period_seconds += more->period_seconds;
    sum->outside_seconds += more->outside_seconds;
    sum->arrival_seconds += more->arrival_seconds;
    sum->iterations = more->iterations;
    first->tick_idle_seconds += second->tick_idle_seconds;
    first->busy_time += second->busy_time;
    first->iteration_time = second->iteration_time;
}

uint32_t bf_stretches_merge(struct bf_stretch_record *records, uint32_t length, uint32_t most)
{
    if (length <= most)
        return length;
    thin_iterations(records, length, MAX(most / STRETCHES_PER_ITERATION, 2));
    double total = weight(records), room = most - 1;
    for (uint32_t i = 1; i < length; i++) {
        total += weight(&records[i]);
        room -= must_stay_apart(&records[i - 1].stretch, &records[i].stretch);
    }
    /* Any two neighbours that could have been merged weigh more than this between them, which bounds their number. */
    double limit = 2 * total / fmax(room, 1);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < length; i++) {
        struct bf_stretch_record *last = &records[kept - 1];
        if (!must_stay_apart(&last->stretch, &records[i].stretch) && weight(last) + weight(&records[i]) <= limit)
            absorb(last, &records[i]);
        else
            records[kept++] = records[i];
    }
    return kept;
}
