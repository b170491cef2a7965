#include "record/run_check.h"

/* Loading a small program takes a million instructions or so, and CPU time is counted in ticks of up to 10 ms. */
static const double short_instructions = 10e6, short_seconds = 0.03;
/* Start-up runs much code a few times, where work runs a little code often. An interpreter's start-up repeats each of
 * its instructions a few hundred times, and is over within this many. */
static const double start_up_repeats = 500, longest_start_up_instructions = 150e6, typical_instruction_bytes = 4;
/* A middling board with an SD card, to weigh work against waiting and storage. */
static const double board_instructions_per_second = 1e9, board_slowdown = 8, card_bytes_per_second = 20e6;
static const double least_wait_seconds = 0.1, least_storage_bytes = 32e6;

static bool is_mostly_start_up(const struct bf_trace *trace, double instructions)
{
    double distinct = 0;
    for (unsigned i = 0; instructions < longest_start_up_instructions && i < trace->blocks->len; i++)
        distinct += g_array_index(trace->blocks, struct bf_block, i).code.size / typical_instruction_bytes;
    return instructions < distinct * start_up_repeats;
}

/* Other threads may wait just because the emulated one that they serve is slow. */
static double busiest_threads_wait(const struct bf_trace *trace)
{
    const struct bf_thread *busiest = NULL;
    for (unsigned i = 0; i < trace->threads->len; i++) {
        const struct bf_thread *thread = &g_array_index(trace->threads, struct bf_thread, i);
        busiest = busiest && busiest->instructions >= thread->instructions ? busiest : thread;
    }
    double seconds = 0;
    for (unsigned i = 0; busiest && i < busiest->stretches->len; i++) {
        const struct bf_stretch *stretch = &g_array_index(busiest->stretches, struct bf_stretch, i);
        double work_seconds = (double)stretch->instructions / board_instructions_per_second;
        seconds += fmax(stretch->sleep_seconds + stretch->outside_seconds, stretch->period_seconds - work_seconds);
    }
    return seconds;
}

static void warn_if_short(struct bf_profile *profile)
{
    double instructions = profile->figures[BF_FIGURE_INSTRUCTIONS];
    for (unsigned i = 0; profile->trace && i < profile->trace->threads->len; i++) {
        const struct bf_thread *thread = &g_array_index(profile->trace->threads, struct bf_thread, i);
        instructions += bf_nominal_kernel_instructions((double)thread->system_calls, (double)thread->kernel_bytes);
    }
    if (bf_known(instructions) ? instructions < short_instructions
                               : profile->figures[BF_FIGURE_CPU_SECONDS] < short_seconds)
        bf_warn(profile->warnings, BF_WARNING_SHORT_RUN);
    else if (profile->trace && is_mostly_start_up(profile->trace, instructions))
        bf_warn(profile->warnings, BF_WARNING_MOSTLY_START_UP);
}

static void warn_if_waiting(struct bf_profile *profile)
{
    double work = profile->figures[BF_FIGURE_CPU_SECONDS], wait = bf_profile_waiting_seconds(profile);
    if (!bf_known(work) && profile->trace) {
        const struct bf_world *world = &profile->trace->world;
        work = world->has_board_clock ? world->seconds - world->idle_seconds
                                      : profile->figures[BF_FIGURE_INSTRUCTIONS] / board_instructions_per_second;
        wait = world->has_board_clock ? world->idle_seconds : busiest_threads_wait(profile->trace);
    }
    /* With marked iterations, the time between them does not count. */
    bool marked = profile->trace && bf_trace_marks_iterations(profile->trace);
    /* Other tools' reports do not tell waiting from queueing for a core. */
    bool imported = profile->methods == 1U << BF_METHOD_IMPORT;
    if (wait > work && wait > least_wait_seconds && !marked && !profile->load)
        bf_warn(profile->warnings, imported ? BF_WARNING_MOSTLY_WAITS_OR_QUEUES : BF_WARNING_MOSTLY_WAITS,
                BF_DETAIL("%.3g", wait));
}

static void warn_of_storage(struct bf_profile *profile)
{
    const double *figures = profile->figures;
    double bytes = figures[BF_FIGURE_IO_BYTES] - bf_known_or(figures[BF_FIGURE_STORED_BYTES], 0) -
                   bf_known_or(figures[BF_FIGURE_LOADED_BYTES], 0) - bf_known_or(figures[BF_FIGURE_TRAFFIC_BYTES], 0);
    double work = bf_known_or(figures[BF_FIGURE_INSTRUCTIONS] / board_instructions_per_second,
                              figures[BF_FIGURE_CPU_SECONDS] * bf_profile_user_share(profile) * board_slowdown);
    if (!profile->trace && bytes > least_storage_bytes && bytes / card_bytes_per_second > work / 2)
        bf_warn(profile->warnings, BF_WARNING_HEAVY_IO, BF_DETAIL("%.0f", bytes / 1e6),
                BF_DETAIL("%.0f", bytes / card_bytes_per_second), BF_DETAIL("%.0f", card_bytes_per_second / 1e6));
}

void bf_run_check(struct bf_profile *profile)
{
    warn_if_short(profile);
    warn_if_waiting(profile);
    warn_of_storage(profile);
}
