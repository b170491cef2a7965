#include "sizing/saturation.h"

/* A load of few connections is worth a warning if more could change the time by this share. */
#define NOTABLE_CHANGE 0.1

static uint64_t wakeups_of(const struct bf_stretch *stretch)
{
    return stretch->wakeups + (stretch->after_thread != BF_NONE && stretch->link == BF_LINK_WAKE);
}

/* A thread that answers, and that has another way to wait for work, sleeps in the course of its answers. Any other
 * sleeps to poll or to keep house, and so only fills the time that the load leaves. */
static bool sleeps_in_answers(const struct bf_thread *thread)
{
    const bool answers = thread->operations[BF_KERNEL_SOCKET_CALL] || thread->sent_bytes;
    for (guint i = 0; answers && i < thread->stretches->len; i++) {
        const struct bf_stretch *stretch = &g_array_index(thread->stretches, struct bf_stretch, i);
        if (wakeups_of(stretch) || stretch->outside_seconds > 0 || stretch->arrival_seconds > 0)
            return true;
    }
    return false;
}

/* Each stretch gives up the same share. */
static void limit_operations(struct bf_thread *thread, enum bf_operation operation, uint64_t most)
{
    const uint64_t recorded = thread->operations[operation];
    if (recorded <= most)
        return;
    double seen = 0;
    uint64_t kept = 0;
    for (guint i = 0; i < thread->stretches->len; i++) {
        uint64_t *count = &g_array_index(thread->stretches, struct bf_stretch, i).operations[operation];
        seen += (double)*count;
        *count = (uint64_t)fmin((double)most * seen / (double)recorded, 0x1p63) - kept;
        kept += *count;
    }
    thread->operations[operation] = kept;
}

/* Waits for other threads stay. The kernel's work for any other wait goes with it. */
static void saturate_thread(struct bf_thread *thread)
{
    const bool keeps_sleeps = sleeps_in_answers(thread);
    const GArray *recorded = thread->stretches;
    thread->stretches = g_array_sized_new(FALSE, FALSE, sizeof(struct bf_stretch), recorded->len);
    g_array_append_vals(thread->stretches, recorded->data, recorded->len);
    uint64_t sleeps = 0, wakeups = 0;
    bool contends = false;
    for (guint i = 0; i < recorded->len; i++) {
        struct bf_stretch *stretch = &g_array_index(thread->stretches, struct bf_stretch, i);
        stretch->ticks = 0;
        stretch->period_seconds = stretch->outside_seconds = stretch->arrival_seconds = 0;
        if (!keeps_sleeps) {
            stretch->sleeps = 0;
            stretch->sleep_seconds = stretch->covered_seconds = 0;
        }
        sleeps += stretch->sleeps;
        wakeups += wakeups_of(stretch);
        contends |= stretch->lock != 0;
    }
    limit_operations(thread, BF_KERNEL_TIMER, sleeps);
    /* The log does not count the waits for a lock. */
    if (!contends)
        limit_operations(thread, BF_KERNEL_SWITCH, 2 * (sleeps + wakeups));
}

static struct bf_trace *saturate_trace(const struct bf_trace *trace)
{
    struct bf_trace *copy = g_memdup2(trace, sizeof *trace);
    copy->threads = g_array_sized_new(FALSE, FALSE, sizeof(struct bf_thread), trace->threads->len);
    g_array_append_vals(copy->threads, trace->threads->data, trace->threads->len);
    for (guint i = 0; i < copy->threads->len; i++)
        saturate_thread(&g_array_index(copy->threads, struct bf_thread, i));
    /* The load set the amount of work, whatever the server's clock said. */
    copy->world.has_time_limit = false;
    copy->world.clock_readings = copy->world.missed_ticks = 0;
    return copy;
}

/* With a core for each thread, the work lasts as long as the busiest one's. Where that was not seen, threads overlap
 * only as much as they did. */
static void saturate_times(double *figures)
{
    double cpu_seconds = figures[BF_FIGURE_CPU_SECONDS];
    double wanted_seconds = cpu_seconds + bf_known_or(figures[BF_FIGURE_QUEUED_SECONDS], 0);
    double overlapped_seconds = cpu_seconds * fmin(figures[BF_FIGURE_ELAPSED_SECONDS] / wanted_seconds, 1);
    if (!(cpu_seconds > 0))
        return;
    figures[BF_FIGURE_ELAPSED_SECONDS] =
        fmin(bf_known_or(figures[BF_FIGURE_BUSIEST_THREAD_SECONDS], overlapped_seconds), cpu_seconds);
    figures[BF_FIGURE_QUEUED_SECONDS] = 0;
}

/* Iterations leave out the waits between them already, and would be slowed by crowding. */
bool bf_is_saturated_for(const struct bf_profile *profile, const struct bf_requirement *requirement)
{
    return profile->load && !bf_judges_iterations(requirement, profile);
}

struct bf_profile *bf_saturated_new(const struct bf_profile *profile)
{
    struct bf_profile *saturated = g_memdup2(profile, sizeof *profile);
    saturate_times(saturated->figures);
    if (profile->trace)
        saturated->trace = saturate_trace(profile->trace);
    return saturated;
}

void bf_saturated_free(struct bf_profile *saturated)
{
    if (saturated && saturated->trace) {
        GArray *threads = saturated->trace->threads;
        for (guint i = 0; i < threads->len; i++)
            g_array_unref(g_array_index(threads, struct bf_thread, i).stretches);
        g_array_unref(threads);
        g_free(saturated->trace);
    }
    g_free(saturated);
}

void bf_saturated_allow_for_workers(struct bf_estimate *estimate, const struct bf_profile *saturated,
                                    unsigned instances)
{
    const double connections = fmax(saturated->figures[BF_FIGURE_LOAD_CONNECTIONS], 1);
    const double cores = (double)bf_target_cores(&estimate->target) / instances;
    if (estimate->cannot_run || connections >= cores || !(saturated->figures[BF_FIGURE_THREADS] > connections))
        return;
    const double device_seconds = estimate->io.busy_seconds[bf_io_busiest(&estimate->io)];
    const double cpu_seconds = bf_cpu_seconds(estimate);
    const double quick = fmax(cpu_seconds / cores, device_seconds) / estimate->seconds;
    const double slow = cpu_seconds / connections / estimate->seconds;
    if (!(quick < 1 - NOTABLE_CHANGE || slow > 1 + NOTABLE_CHANGE))
        return;
    estimate->seconds_low *= fmin(quick, 1);
    estimate->seconds_high *= fmax(slow, 1);
    bf_warn(estimate->warnings, BF_WARNING_FEW_CONNECTIONS);
}
