#include "record/qemu/stretches.h"

#include "plugin/log/merge.h"
#include "plugin/log/region.h"

/* Each board's estimate goes through every stretch. */
enum { STRETCH_BUDGET = 1 << 14, LEAST_PER_THREAD = 4 };

struct stretch_collector {
    struct bf_arena *arena;
    const struct bf_hub *hub;
    const GPtrArray *records;
    GArray *threads;
    GHashTable *indexes; /* from a thread's bf_ref to its index, plus one */
    GPtrArray *logs;     /* for each thread, a GArray of struct bf_stretch_record */
    GPtrArray *ends;     /* and one of the position at which each ends */
};

static const struct bf_usage_record *usage_of(const struct stretch_collector *c, const struct bf_thread_record *record)
{
    return &((struct bf_process_record *)bf_arena_at(c->arena, record->process, sizeof(struct bf_process_record)))
                ->usage;
}

static uint32_t index_of(const struct stretch_collector *c, bf_ref thread)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(c->indexes, GUINT_TO_POINTER(thread))) - 1;
}

/* The most stretches that each thread can keep, with the run's within the budget. */
static uint32_t fair_length(const GPtrArray *records)
{
    for (uint32_t most = STRETCH_BUDGET;; most = most * 7 / 8) {
        uint64_t total = 0;
        for (guint i = 0; i < records->len; i++)
            total += MIN(((const struct bf_thread_record *)records->pdata[i])->log.length, most);
        if (total <= STRETCH_BUDGET || most <= LEAST_PER_THREAD)
            return most;
    }
}

/* A thread that lives until another ends its process, the region or the command sleeps for as long as the others take.
 */
static bool outlived_the_work(const struct stretch_collector *c, const struct bf_thread_record *record)
{
    const struct bf_process_record *process = bf_arena_at(c->arena, record->process, sizeof *process);
    const struct bf_log_record *log = &record->log;
    if (log->ends_region || (log->exited && !log->paused))
        return false;
    if (c->hub->phase == BF_PHASE_AFTER || log->paused)
        return c->hub->ended_by_mark;
    return process->usage.ended_itself || (c->hub->command_ended && !process->usage.exited);
}

/* A thread that was killed may have left a stretch half written. */
static void mend(struct bf_stretch *stretch)
{
    double *seconds[] = {&stretch->sleep_seconds, &stretch->covered_seconds, &stretch->period_seconds,
                         &stretch->outside_seconds, &stretch->arrival_seconds};
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++)
        *seconds[i] = *seconds[i] > 0 && *seconds[i] < 1e12 ? *seconds[i] : 0;
    stretch->covered_seconds = fmin(stretch->covered_seconds, stretch->sleep_seconds);
    stretch->locked_instructions = stretch->lock ? MIN(stretch->locked_instructions, stretch->instructions) : 0;
    stretch->link = MIN(stretch->link, BF_LINK_COUNT - 1);
}

static void read_log(struct stretch_collector *c, const struct bf_thread_record *record, uint64_t instructions,
                     uint32_t most)
{
    GArray *log = g_array_new(FALSE, TRUE, sizeof(struct bf_stretch_record));
    GArray *ends = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    uint32_t length = record->log.length;
    const void *stored = bf_arena_at(c->arena, record->log.stretches, length * sizeof(struct bf_stretch_record));
    g_array_append_vals(log, stored, stored ? length : 0);
    g_array_set_size(log, MAX(log->len, 1));
    struct bf_stretch_record *all = (struct bf_stretch_record *)log->data;
    uint64_t left = instructions, position = 0;
    for (guint i = 0; i < log->len; i++) {
        struct bf_stretch *stretch = &all[i].stretch;
        stretch->instructions = i + 1 < log->len ? MIN(stretch->instructions, left) : left;
        left -= stretch->instructions;
        mend(stretch);
    }
    g_array_set_size(log, bf_stretches_merge(all, log->len, most));
    for (guint i = 0; i < log->len; i++) {
        position += all[i].stretch.instructions;
        g_array_append_val(ends, position);
    }
    g_ptr_array_add(c->logs, log);
    g_ptr_array_add(c->ends, ends);
}

/* The index of the first of the thread's stretches that gets to `position`. */
static guint stretch_at(const GArray *ends, uint64_t position)
{
    guint low = 0, high = ends->len - 1;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(ends, uint64_t, middle) < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Within a merged stretch, the work that was waited for may lie anywhere among the waits, and may itself be put down to
 * the waiter. So the dependency goes back to that stretch's start, and the wait is kept as an amount of work. */
static struct bf_stretch adopt(const struct stretch_collector *c, const struct bf_stretch_record *record, bool is_first)
{
    struct bf_stretch stretch = record->stretch;
    stretch.after_thread = index_of(c, stretch.after_thread);
    if (stretch.after_thread == BF_NONE) {
        stretch.after_instructions = stretch.link = 0;
        return stretch;
    }
    const GArray *log = c->logs->pdata[stretch.after_thread], *ends = c->ends->pdata[stretch.after_thread];
    stretch.after_instructions = MIN(stretch.after_instructions, g_array_index(ends, uint64_t, ends->len - 1));
    guint index = stretch_at(ends, stretch.after_instructions);
    const struct bf_stretch *awaited = &g_array_index(log, struct bf_stretch_record, index).stretch;
    uint64_t end = g_array_index(ends, uint64_t, index);
    if ((awaited->flags & BF_STRETCH_MERGED) && (stretch.flags & BF_STRETCH_MERGED) && !is_first &&
        stretch.after_instructions < end) {
        bf_stretch_count_wait(&stretch, record);
        stretch.after_instructions = end - awaited->instructions;
        stretch.link = BF_LINK_ORDER;
    }
    return stretch;
}

static void collect_thread(const struct stretch_collector *c, guint index)
{
    struct bf_thread *thread = &g_array_index(c->threads, struct bf_thread, index);
    const GArray *log = c->logs->pdata[index];
    thread->cut_off = outlived_the_work(c, c->records->pdata[index]);
    for (guint i = 0; i < log->len; i++) {
        const struct bf_stretch stretch = adopt(c, &g_array_index(log, struct bf_stretch_record, i), i == 0);
        thread->system_calls += stretch.system_calls;
        thread->kernel_bytes += stretch.kernel_bytes;
        thread->page_faults += stretch.page_faults;
        thread->spawns += stretch.spawns;
        g_array_append_val(thread->stretches, stretch);
    }
    bf_thread_sum_stretches(thread);
}

static double faults_in(const struct bf_usage_record *usage, enum bf_phase phase)
{
    double latest = usage->phase == phase ? (double)usage->page_faults - (double)usage->faults_before : 0;
    return fmax((double)usage->faults_during[phase] + latest, 0);
}

static void scale_faults(struct bf_thread *thread, uint64_t faults)
{
    struct bf_stretch *all = (struct bf_stretch *)thread->stretches->data;
    uint64_t seen = 0, given = 0;
    for (guint i = 0; i < thread->stretches->len; i++) {
        seen += all[i].page_faults;
        uint64_t due =
            thread->page_faults ? (uint64_t)round((double)faults * (double)seen / (double)thread->page_faults) : faults;
        all[i].page_faults = due - given;
        given = due;
    }
    thread->page_faults = faults;
}

/* The kernel's pages say how many faults a process had, and the first touches where they were. Returns the sum. */
static double share_faults(const struct stretch_collector *c)
{
    g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < c->records->len; i++) {
        const struct bf_usage_record *usage = usage_of(c, c->records->pdata[i]);
        if (!g_hash_table_contains(sums, usage))
            g_hash_table_insert(sums, (void *)usage, g_new0(double, 1));
        *(double *)g_hash_table_lookup(sums, usage) +=
            (double)g_array_index(c->threads, struct bf_thread, i).page_faults + 1;
    }
    double total = 0;
    for (guint i = 0; i < c->records->len; i++) {
        struct bf_thread *thread = &g_array_index(c->threads, struct bf_thread, i);
        const struct bf_usage_record *usage = usage_of(c, c->records->pdata[i]);
        double share = ((double)thread->page_faults + 1) / *(double *)g_hash_table_lookup(sums, usage);
        double faults = round(share * faults_in(usage, bf_region_measured(bf_arena_root(c->arena))));
        scale_faults(thread, (uint64_t)faults);
        total += faults;
    }
    return total;
}

void bf_collect_stretches(struct bf_arena *arena, const GPtrArray *records, struct bf_profile *profile)
{
    const struct bf_run_record *run = bf_arena_root(arena);
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) ends = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    struct stretch_collector c = {arena, &run->hub, records, profile->trace->threads, indexes, logs, ends};
    uint32_t most = fair_length(records);
    for (guint i = 0; i < records->len; i++) {
        g_hash_table_insert(indexes, GUINT_TO_POINTER(bf_arena_ref(arena, records->pdata[i])), GUINT_TO_POINTER(i + 1));
        read_log(&c, records->pdata[i], g_array_index(c.threads, struct bf_thread, i).instructions, most);
    }
    for (guint i = 0; i < records->len; i++)
        collect_thread(&c, i);
    double faults = share_faults(&c);
    if (run->hub.peak_bytes > 0) {
        profile->figures[BF_FIGURE_PAGE_FAULTS] = faults;
        profile->figures[BF_FIGURE_PEAK_RSS_BYTES] = (double)run->hub.peak_bytes;
        profile->figures[BF_FIGURE_PEAK_MEMORY_BYTES] = (double)run->hub.peak_kept_bytes;
        profile->figures[BF_FIGURE_MAPPED_BYTES] = (double)run->hub.mapped_bytes;
        profile->figures[BF_FIGURE_RESERVED_BYTES] = (double)run->hub.reserved_bytes;
    }
}
