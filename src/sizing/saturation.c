#include "sizing/saturation.h"

/* Timeouts and the ticks of housekeeping go too: they fill the time that the load leaves. Waits for other threads stay.
 */
static GArray *without_idling(const GArray *stretches)
{
    GArray *copy = g_array_sized_new(FALSE, FALSE, sizeof(struct bf_stretch), stretches->len);
    g_array_append_vals(copy, stretches->data, stretches->len);
    for (guint i = 0; i < copy->len; i++) {
        struct bf_stretch *stretch = &g_array_index(copy, struct bf_stretch, i);
        stretch->sleeps = stretch->ticks = 0;
        stretch->sleep_seconds = stretch->covered_seconds = stretch->period_seconds = 0;
        stretch->outside_seconds = stretch->arrival_seconds = 0;
    }
    return copy;
}

static struct bf_trace *saturate_trace(const struct bf_trace *trace)
{
    struct bf_trace *copy = g_memdup2(trace, sizeof *trace);
    copy->threads = g_array_sized_new(FALSE, FALSE, sizeof(struct bf_thread), trace->threads->len);
    g_array_append_vals(copy->threads, trace->threads->data, trace->threads->len);
    for (guint i = 0; i < copy->threads->len; i++) {
        struct bf_thread *thread = &g_array_index(copy->threads, struct bf_thread, i);
        thread->stretches = without_idling(thread->stretches);
    }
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
