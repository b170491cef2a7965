#include "record/qemu/timeline.h"

#include "diag/warnings.h"
#include "plugin/timeline/region.h"
#include "plugin/timeline/segments.h"
#include "profile/format.h"

/* Each board's estimate goes through every segment. */
enum { SEGMENT_BUDGET = BF_SHORT_TIMELINE / 2 };
/* Fewer overruns than this are the host's noise. */
enum { LEAST_SLEEPLESS_STEPS = 8 };
static const double missed_share_to_mention = 0.1, sleepless_share_to_mention = 0.25;

struct timeline_collector {
    struct bf_arena *arena;
    const struct bf_hub *hub;
    const GPtrArray *records;
    GArray *threads;
    GHashTable *indexes; /* from a thread's bf_ref to its index, plus one */
};

static const struct bf_usage_record *usage_of(const struct timeline_collector *c, const struct bf_thread_record *record)
{
    return &((struct bf_process_record *)bf_arena_at(c->arena, record->process, sizeof(struct bf_process_record)))
                ->usage;
}

static uint32_t index_of(const struct timeline_collector *c, bf_ref thread)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(c->indexes, GUINT_TO_POINTER(thread))) - 1;
}

/* The most segments that each thread can keep, with the run's within the budget. */
static uint32_t fair_length(const GPtrArray *records)
{
    for (uint32_t most = SEGMENT_BUDGET;; most = most * 7 / 8) {
        uint64_t total = 0;
        for (guint i = 0; i < records->len; i++)
            total += MIN(((const struct bf_thread_record *)records->pdata[i])->track.length, most);
        if (total <= SEGMENT_BUDGET || most <= BF_MAX_SEGMENTS_PER_THREAD)
            return most;
    }
}

/* A thread that was killed may have left a segment half written. */
static double seconds_or_none(double seconds)
{
    return seconds > 0 && seconds < 1e12 ? seconds : 0;
}

static struct bf_segment adopt(const struct timeline_collector *c, struct bf_segment segment)
{
    segment.after_thread = index_of(c, segment.after_thread);
    uint64_t reach = segment.after_thread == BF_NONE
                         ? 0
                         : g_array_index(c->threads, struct bf_thread, segment.after_thread).instructions;
    segment.after_instructions = MIN(segment.after_instructions, reach);
    segment.sleep_seconds = seconds_or_none(segment.sleep_seconds);
    segment.period_seconds = seconds_or_none(segment.period_seconds);
    segment.outside_seconds = seconds_or_none(segment.outside_seconds);
    segment.arrival_seconds = seconds_or_none(segment.arrival_seconds);
    return segment;
}

/* A thread that lives until another ends its process, the region or the command sleeps for as long as the others take
 * under the emulator. */
static bool outlived_the_work(const struct timeline_collector *c, const struct bf_thread_record *record)
{
    const struct bf_process_record *process = bf_arena_at(c->arena, record->process, sizeof *process);
    const struct bf_track_record *track = &record->track;
    if (track->ends_region || (track->exited && !track->paused))
        return false;
    if (c->hub->phase == BF_PHASE_AFTER || track->paused)
        return c->hub->ended_by_mark;
    return process->usage.ended_itself || (c->hub->command_ended && !process->usage.exited);
}

static void collect_segments(const struct timeline_collector *c, const struct bf_thread_record *record, uint32_t most,
                             struct bf_thread *thread)
{
    uint32_t length = record->track.length;
    const void *stored = bf_arena_at(c->arena, record->track.segments, length * sizeof(struct bf_segment_record));
    if (!stored)
        length = 0;
    g_autofree struct bf_segment_record *segments =
        length ? g_memdup2(stored, length * sizeof *segments) : g_new0(struct bf_segment_record, ++length);
    bool was_cut_off = outlived_the_work(c, record);
    uint64_t left = thread->instructions;
    for (uint32_t i = 0; i < length; i++) {
        uint64_t *instructions = &segments[i].segment.instructions;
        *instructions = i + 1 < length ? MIN(*instructions, left) : left;
        left -= *instructions;
        if (was_cut_off)
            bf_segment_uncover(&segments[i]);
    }
    length = bf_segments_merge(segments, length, most);
    for (uint32_t i = 0; i < length; i++) {
        struct bf_segment segment = adopt(c, segments[i].segment);
        g_array_append_val(thread->segments, segment);
    }
}

static double faults_in(const struct bf_usage_record *usage, enum bf_phase phase)
{
    double latest = usage->phase == phase ? (double)usage->page_faults - (double)usage->faults_before : 0;
    return fmax((double)usage->faults_during[phase] + latest, 0);
}

/* The kernel says which thread faults, but not whether it was the program or the emulator. Returns the sum. */
static double share_faults(const struct timeline_collector *c)
{
    g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < c->records->len; i++) {
        const struct bf_thread_record *record = c->records->pdata[i];
        if (!g_hash_table_contains(sums, usage_of(c, record)))
            g_hash_table_insert(sums, (void *)usage_of(c, record), g_new0(double, 1));
        *(double *)g_hash_table_lookup(sums, usage_of(c, record)) += (double)record->track.host_faults + 1;
    }
    double total = 0;
    for (guint i = 0; i < c->records->len; i++) {
        const struct bf_thread_record *record = c->records->pdata[i];
        const struct bf_usage_record *usage = usage_of(c, record);
        double share = ((double)record->track.host_faults + 1) / *(double *)g_hash_table_lookup(sums, usage);
        double faults = round(share * faults_in(usage, bf_region_measured(bf_arena_root(c->arena))));
        g_array_index(c->threads, struct bf_thread, i).page_faults = (uint64_t)faults;
        total += faults;
    }
    return total;
}

static void collect_iterations(const struct timeline_collector *c, GArray *groups)
{
    for (int size = 0; size < BF_ITERATION_SIZES; size++) {
        struct bf_iteration_record sums = c->hub->iterations[size];
        uint32_t thread = index_of(c, sums.thread);
        if (sums.count == 0 || thread == BF_NONE)
            continue;
        struct bf_iteration_group group = {thread, sums.count, sums.own_instructions / sums.count,
                                           sums.awaited_instructions / sums.count,
                                           sums.other_instructions / sums.count};
        g_array_append_val(groups, group);
    }
}

static void warn_of_overruns(const struct timeline_collector *c, struct bf_profile *profile)
{
    double deadlines = 0, missed = 0, steps = 0, step_instructions = 0, instructions = 0;
    for (guint i = 0; i < c->records->len; i++) {
        const struct bf_track_record *track = &((const struct bf_thread_record *)c->records->pdata[i])->track;
        deadlines += track->deadlines;
        missed += track->missed_deadlines;
        steps += (double)track->sleepless_steps;
        step_instructions += (double)track->sleepless_instructions;
        instructions += (double)g_array_index(c->threads, struct bf_thread, i).instructions;
    }
    if (missed > missed_share_to_mention * deadlines)
        bf_warn(profile->warnings, BF_WARNING_EMULATION_OVERRUN, BF_DETAIL("%.0f", missed),
                BF_DETAIL("%.0f", deadlines));
    else if (steps >= LEAST_SLEEPLESS_STEPS && step_instructions > sleepless_share_to_mention * instructions)
        bf_warn(profile->warnings,
                profile->trace->iterations->len ? BF_WARNING_CLOCK_POLLING : BF_WARNING_CLOCK_POLLING_UNMARKED,
                BF_DETAIL("%.0f", step_instructions / steps));
}

static void describe_region(const struct bf_hub *hub, GPtrArray *warnings)
{
    if (hub->skips && !hub->began)
        bf_warn(warnings, BF_WARNING_SKIP_TOO_LONG, NULL);
    else if (hub->skips)
        bf_warn(warnings, BF_WARNING_START_SKIPPED, NULL);
    else if (hub->began || hub->ended_by_mark)
        bf_warn(warnings, BF_WARNING_MARKED_REGION, NULL);
}

void bf_collect_timeline(struct bf_arena *arena, const GPtrArray *records, struct bf_profile *profile)
{
    const struct bf_run_record *run = bf_arena_root(arena);
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    struct timeline_collector c = {arena, &run->hub, records, profile->trace->threads, indexes};
    for (guint i = 0; i < records->len; i++)
        g_hash_table_insert(indexes, GUINT_TO_POINTER(bf_arena_ref(arena, records->pdata[i])), GUINT_TO_POINTER(i + 1));
    uint32_t most = fair_length(records);
    for (guint i = 0; i < records->len; i++) {
        const struct bf_thread_record *record = records->pdata[i];
        struct bf_thread *thread = &g_array_index(c.threads, struct bf_thread, i);
        thread->system_calls = record->track.system_calls;
        thread->kernel_bytes = record->track.kernel_bytes;
        thread->spawns = record->track.spawns;
        collect_segments(&c, record, most, thread);
    }
    double faults = share_faults(&c);
    if (run->hub.peak_bytes > 0) {
        profile->figures[BF_FIGURE_PAGE_FAULTS] = faults;
        profile->figures[BF_FIGURE_PEAK_RSS_BYTES] = (double)run->hub.peak_bytes;
        profile->figures[BF_FIGURE_PEAK_MEMORY_BYTES] = (double)run->hub.peak_kept_bytes;
        profile->figures[BF_FIGURE_MAPPED_BYTES] = (double)run->hub.mapped_bytes;
        profile->figures[BF_FIGURE_RESERVED_BYTES] = (double)run->hub.reserved_bytes;
    }
    collect_iterations(&c, profile->trace->iterations);
    warn_of_overruns(&c, profile);
    describe_region(&run->hub, profile->warnings);
}
