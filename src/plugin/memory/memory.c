#include "plugin/memory/memory.h"

#include "plugin/log/hub.h"
#include "plugin/memory/address_space.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LEAST_GROWTH_BYTES = 256 << 10, GROWTH_SHARE = 50 };
/* Linux maps this much of a file at one fault. */
enum { FAULT_AROUND_BYTES = 64 << 10 };
/* Scans that can be put off take at most one part in so many of the time. */
enum { SCAN_SHARE = 30 };

enum page_kind {
    OWN,
    SHARED,      /* shared memory */
    LOCKED_FILE, /* like the two above, these must stay in RAM */
    CLEAN_FILE,  /* the kernel may drop them, if need be after writing them */
    DOUBTFUL,    /* the page of zeroes, or shared across a fork */
    ON_HOST,     /* those of the first four that the host has really given */
    PAGE_KINDS
};

struct resident {
    uint64_t bytes[PAGE_KINDS];
};

struct bf_memory {
    pthread_mutex_t lock;
    struct bf_address_space space;
    struct bf_arena *arena;
    struct bf_hub *hub;
    struct bf_process_record *process;
    pid_t forker;        /* the process that last called fork: this one, or its parent */
    pid_t parent;        /* that it was forked from, or 0 */
    uint64_t lent_bytes; /* the most of its own pages that its children may share */
    struct resident now;
    uint64_t peak_bytes, peak_kept_bytes;
    uint64_t unlisted_bytes; /* of shared memory for which the hub has no room */
    double earlier_faults;   /* for pages since given back */
    uint64_t emulator_bytes;
    int64_t next_scan_time;
};

struct bf_memory *bf_memory_new(const struct bf_guest *guest, struct bf_arena *arena, struct bf_process_record *process)
{
    struct bf_memory *memory = g_new(struct bf_memory, 1);
    *memory = (struct bf_memory){.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .space = bf_address_space_new(guest),
                                 .arena = arena,
                                 .hub = &((struct bf_run_record *)bf_arena_root(arena))->hub,
                                 .process = process};
    return memory;
}

static uint64_t kept_bytes(const struct resident *resident)
{
    return resident->bytes[OWN] + resident->bytes[SHARED] + resident->bytes[LOCKED_FILE];
}

static uint64_t total_bytes(const struct resident *resident)
{
    return kept_bytes(resident) + resident->bytes[CLEAN_FILE];
}

static enum page_kind kind_of_file_pages(const struct bf_mapping *mapping)
{
    if (mapping->object)
        return SHARED;
    return mapping->flags & BF_MAP_LOCKED ? LOCKED_FILE : CLEAN_FILE;
}

/* The bits are those of Linux's Documentation/admin-guide/mm/pagemap.rst. The huge page of zeroes may pass for a
 * file's. */
static struct resident count_pages(const struct bf_memory *memory, int pagemap, const struct bf_mapping *mapping)
{
    const uint64_t present = 1ULL << 63, of_file = 1ULL << 61, exclusive = 1ULL << 56;
    const uint64_t page_bytes = memory->space.page_bytes, base = memory->space.guest->base;
    const bool has_file = mapping->object || (mapping->flags & BF_MAP_FILE);
    struct resident found = {0};
    uint64_t entries[1024], end = (base + mapping->range.end) / page_bytes;
    for (uint64_t page = (base + mapping->range.start) / page_bytes; page < end;) {
        ssize_t got = pread(pagemap, entries, MIN(end - page, G_N_ELEMENTS(entries)) * 8, (off_t)(page * 8));
        if (got < 8)
            break;
        for (const uint64_t *entry = entries; entry < entries + got / 8; entry++, page++) {
            if ((*entry & present) && !(*entry & of_file))
                found.bytes[*entry & exclusive ? OWN : DOUBTFUL] += page_bytes;
            else if ((*entry & present) && has_file)
                found.bytes[kind_of_file_pages(mapping)] += page_bytes;
        }
    }
    found.bytes[ON_HOST] = total_bytes(&found);
    return found;
}

/* Adds the pages that a board would have given it unasked. What a parent populated counts there, while it lives. */
static void allow_for_populating(const struct bf_memory *memory, const struct bf_mapping *mapping,
                                 struct resident *found)
{
    const unsigned locked_file = BF_MAP_FILE | BF_MAP_EAGER;
    uint64_t bytes = bf_range_bytes(mapping->range), on_host = found->bytes[ON_HOST];
    if ((mapping->flags & BF_MAP_POPULATED) || ((mapping->flags & BF_MAP_INHERITED) && getppid() != memory->parent)) {
        *found = (struct resident){.bytes[ON_HOST] = on_host};
        found->bytes[mapping->object ? SHARED : OWN] = bytes;
    } else if ((mapping->flags & (locked_file | BF_MAP_NO_PAGES)) == locked_file) {
        found->bytes[LOCKED_FILE] = bytes - found->bytes[OWN] - found->bytes[DOUBTFUL];
    }
}

/* No descriptor is kept, since the program may close or count them. False if the kernel will not say. */
static bool measure(const struct bf_memory *memory, struct bf_range within, struct resident *resident)
{
    const struct bf_mappings *mappings = &memory->space.mappings;
    *resident = (struct resident){0};
    int pagemap = within.start < within.end ? open("/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC) : -1;
    if (pagemap < 0)
        return false;
    for (guint i = bf_mappings_find(mappings, within.start); i < mappings->list->len; i++) {
        struct bf_mapping part = *bf_mapping_at(mappings, i);
        if (part.range.start >= within.end)
            break;
        if (!(part.flags & BF_MAP_ACCESSIBLE))
            continue;
        part.range = (struct bf_range){MAX(part.range.start, within.start), MIN(part.range.end, within.end)};
        struct resident found = count_pages(memory, pagemap, &part);
        allow_for_populating(memory, &part, &found);
        for (int kind = 0; kind < PAGE_KINDS; kind++)
            resident->bytes[kind] += found.bytes[kind];
    }
    close(pagemap);
    return true;
}

/* With the emulator's. Neither figure has the page of zeroes. */
struct host_resident {
    uint64_t bytes, anonymous_bytes;
};

static struct host_resident host_resident(const struct bf_memory *memory)
{
    char text[96] = "", *rest = text;
    int file = open("/proc/thread-self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (struct host_resident){0};
    if (read(file, text, sizeof text - 1) > 0)
        strtoull(text, &rest, 10);
    close(file);
    uint64_t pages = strtoull(rest, &rest, 10), of_files = strtoull(rest, NULL, 10);
    return (struct host_resident){pages * memory->space.page_bytes, (pages - of_files) * memory->space.page_bytes};
}

/* The pages that it has, whichever process touched them. */
static uint64_t shared_bytes(const struct bf_memory *memory, const struct bf_mapping *mapping)
{
    if (mapping->flags & (BF_MAP_POPULATED | BF_MAP_INHERITED))
        return bf_range_bytes(mapping->range);
    const uint64_t page_bytes = memory->space.page_bytes;
    uint64_t bytes = 0;
    unsigned char states[4096];
    for (uint64_t at = mapping->range.start; at < mapping->range.end; at += sizeof states * page_bytes) {
        uint64_t pages = MIN((mapping->range.end - at) / page_bytes, sizeof states);
        if (mincore(bf_guest_pointer(memory->space.guest, at), pages * page_bytes, states) != 0)
            break;
        for (uint64_t page = 0; page < pages; page++)
            bytes += states[page] & 1 ? page_bytes : 0;
    }
    return bytes;
}

/* Like the next, needs the hub's lock. */
static uint64_t live_bytes(const struct bf_memory *memory, const struct bf_shared_memory *entry)
{
    const struct bf_process_record *user = bf_arena_at(memory->arena, entry->user, sizeof *user);
    return user && !user->usage.exited ? entry->bytes : 0;
}

static void list_shared(struct bf_memory *memory, struct bf_shared_memory own)
{
    struct bf_shared_memory *place = NULL;
    for (struct bf_shared_memory *entry = memory->hub->shared; entry < memory->hub->shared + BF_SHARED_MEMORIES;
         entry++)
        if (entry->object == own.object || (!place && !live_bytes(memory, entry)))
            place = entry;
    if (!place)
        memory->unlisted_bytes += own.bytes;
    else if (own.bytes >= live_bytes(memory, place))
        *place = own;
}

/* Each piece of shared memory counts once, for as long as the last process to measure it keeps it. */
static void count_shared(struct bf_memory *memory)
{
    const struct bf_mappings *mappings = &memory->space.mappings;
    g_autoptr(GArray) objects = g_array_new(FALSE, FALSE, sizeof(struct bf_shared_memory));
    struct bf_shared_memory *last = NULL;
    bf_ref user = bf_arena_ref(memory->arena, memory->process);
    for (guint i = 0; i < mappings->list->len; i++) {
        const struct bf_mapping *mapping = bf_mapping_at(mappings, i);
        if (!mapping->object || !(mapping->flags & BF_MAP_ACCESSIBLE))
            continue;
        if (!last || last->object != mapping->object) {
            g_array_append_vals(objects, &(struct bf_shared_memory){mapping->object, 0, user}, 1);
            last = &g_array_index(objects, struct bf_shared_memory, objects->len - 1);
        }
        last->bytes += shared_bytes(memory, mapping);
    }
    memory->unlisted_bytes = 0;
    bf_hub_lock(memory->hub);
    for (int i = 0; i < BF_SHARED_MEMORIES; i++)
        if (memory->hub->shared[i].user == user)
            memory->hub->shared[i] = (struct bf_shared_memory){0};
    for (guint i = 0; i < objects->len; i++)
        list_shared(memory, g_array_index(objects, struct bf_shared_memory, i));
    bf_hub_unlock(memory->hub);
}

static double faults_for(const struct resident *resident)
{
    return (double)(resident->bytes[OWN] + resident->bytes[SHARED]) / BF_PAGE_BYTES +
           (double)(resident->bytes[LOCKED_FILE] + resident->bytes[CLEAN_FILE]) / FAULT_AROUND_BYTES;
}

static void publish(struct bf_memory *memory)
{
    struct bf_hub *hub = memory->hub;
    const struct resident *now = &memory->now;
    memory->peak_bytes = MAX(memory->peak_bytes, total_bytes(now));
    memory->peak_kept_bytes = MAX(memory->peak_kept_bytes, kept_bytes(now));
    memory->process->usage.page_faults = (uint64_t)(memory->earlier_faults + faults_for(now));
    bf_hub_lock(hub);
    uint64_t shared = memory->unlisted_bytes + now->bytes[LOCKED_FILE];
    for (int i = 0; i < BF_SHARED_MEMORIES; i++)
        shared += live_bytes(memory, &hub->shared[i]);
    bf_hub_set_resident(hub, &memory->process->usage, now->bytes[OWN], shared + now->bytes[CLEAN_FILE]);
    if (!memory->process->usage.exited)
        hub->peak_kept_bytes = MAX(hub->peak_kept_bytes, hub->own_bytes + shared);
    bf_hub_unlock(hub);
}

static void scan(struct bf_memory *memory)
{
    int64_t start_time = bf_host_time();
    struct host_resident host = host_resident(memory);
    struct resident resident;
    if (!measure(memory, BF_ALL_ADDRESSES, &resident))
        return;
    /* A page that is shared across a fork counts as the parent's. */
    uint64_t others = host.anonymous_bytes - MIN(host.anonymous_bytes, resident.bytes[OWN]);
    uint64_t lent = MIN(resident.bytes[DOUBTFUL], MIN(memory->lent_bytes, others));
    resident.bytes[OWN] += lent;
    resident.bytes[ON_HOST] += lent;
    memory->now = resident;
    memory->emulator_bytes = host.bytes - MIN(host.bytes, resident.bytes[ON_HOST]);
    count_shared(memory);
    memory->next_scan_time = start_time + (bf_host_time() - start_time) * SCAN_SHARE;
    publish(memory);
}

/* The whole process's size is cheap to ask for, and the program cannot grow without it. */
static bool has_grown(const struct bf_memory *memory, uint64_t by_bytes)
{
    uint64_t bytes = memory->now.bytes[ON_HOST] + by_bytes;
    return host_resident(memory).bytes > memory->emulator_bytes + bytes + MAX(bytes / GROWTH_SHARE, LEAST_GROWTH_BYTES);
}

void bf_memory_sample(struct bf_memory *memory, bool certainly)
{
    pthread_mutex_lock(&memory->lock);
    if (certainly || (bf_host_time() >= memory->next_scan_time && has_grown(memory, 0)))
        scan(memory);
    pthread_mutex_unlock(&memory->lock);
}

void bf_memory_before_fork(struct bf_memory *memory)
{
    pthread_mutex_lock(&memory->lock);
    if (has_grown(memory, 0))
        scan(memory);
    memory->lent_bytes = memory->now.bytes[OWN] + memory->now.bytes[OWN] / GROWTH_SHARE + LEAST_GROWTH_BYTES;
    memory->forker = getpid();
}

void bf_memory_after_fork(struct bf_memory *memory)
{
    pthread_mutex_unlock(&memory->lock);
}

void bf_memory_fork(struct bf_memory *memory, struct bf_process_record *process)
{
    bf_address_space_fork(&memory->space);
    memory->process = process;
    memory->parent = memory->forker;
    memory->now = (struct resident){0};
    memory->emulator_bytes = host_resident(memory).bytes;
    memory->peak_bytes = memory->peak_kept_bytes = memory->lent_bytes = memory->unlisted_bytes = 0;
    memory->earlier_faults = 0;
}

static void replace(struct resident *resident, const struct resident *old, const struct resident *new)
{
    for (int kind = 0; kind < PAGE_KINDS; kind++)
        resident->bytes[kind] += new->bytes[kind] - MIN(resident->bytes[kind], old->bytes[kind]);
}

uint64_t bf_memory_shared_object(struct bf_memory *memory, uint64_t address)
{
    const struct bf_mappings *mappings = &memory->space.mappings;
    pthread_mutex_lock(&memory->lock);
    guint index = bf_mappings_find(mappings, address);
    const struct bf_mapping *mapping = index < mappings->list->len ? bf_mapping_at(mappings, index) : NULL;
    uint64_t object =
        mapping && mapping->range.start <= address && (mapping->object || (mapping->flags & BF_MAP_SHARED))
            ? MAX(mapping->object, 1)
            : 0;
    pthread_mutex_unlock(&memory->lock);
    return object;
}

struct bf_range bf_memory_call(struct bf_memory *memory, enum bf_call_kind kind, const struct bf_system_call *call)
{
    struct resident gone;
    pthread_mutex_lock(&memory->lock);
    struct bf_range range = bf_address_space_releases(&memory->space, kind, call);
    bool releases = measure(memory, range, &gone) && total_bytes(&gone) > 0;
    /* Most of the memory has just been walked anyway, so the peak before its release can be exact. */
    bool releases_most = releases && 2 * total_bytes(&gone) > total_bytes(&memory->now);
    if (releases_most || (releases && has_grown(memory, MIN(memory->peak_bytes - total_bytes(&memory->now),
                                                            memory->peak_kept_bytes - kept_bytes(&memory->now)))))
        scan(memory);
    bf_address_space_call(&memory->space, kind, call);
    if (releases) {
        memory->earlier_faults += faults_for(&gone);
        replace(&memory->now, &gone, &(struct resident){0});
        if (gone.bytes[SHARED] > 0)
            count_shared(memory);
        publish(memory);
    }
    pthread_mutex_unlock(&memory->lock);
    return range;
}

static void note_size(struct bf_memory *memory)
{
    const struct bf_mappings *mappings = &memory->space.mappings;
    struct bf_hub *hub = memory->hub;
    if (mappings->accessible_bytes <= hub->mapped_bytes && mappings->bytes <= hub->reserved_bytes)
        return;
    bf_hub_lock(hub);
    hub->mapped_bytes = MAX(hub->mapped_bytes, mappings->accessible_bytes);
    hub->reserved_bytes = MAX(hub->reserved_bytes, mappings->bytes);
    bf_hub_unlock(hub);
}

void bf_memory_return(struct bf_memory *memory, enum bf_call_kind kind, const struct bf_system_call *call,
                      int64_t result)
{
    struct resident before, after;
    pthread_mutex_lock(&memory->lock);
    struct bf_range filled = bf_address_space_fills(&memory->space, kind, call, result);
    if (filled.start < filled.end && has_grown(memory, 0))
        scan(memory);
    /* What a new mapping has replaced was taken off at the call. */
    bool fills = measure(memory, filled, &before);
    if (kind == BF_CALL_MMAP)
        before = (struct resident){0};
    bf_address_space_return(&memory->space, kind, call, result);
    if (fills && measure(memory, filled, &after)) {
        replace(&memory->now, &before, &after);
        if (after.bytes[SHARED] > 0)
            count_shared(memory);
        publish(memory);
    }
    note_size(memory);
    pthread_mutex_unlock(&memory->lock);
}

void bf_memory_add_image(struct bf_memory *memory, uint64_t vector)
{
    pthread_mutex_lock(&memory->lock);
    bf_address_space_add_image(&memory->space, vector);
    note_size(memory);
    pthread_mutex_unlock(&memory->lock);
}
