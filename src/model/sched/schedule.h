/* schedule.h: from each thread's CPU time and timeline to the run's wall-clock time. */
#pragma once

#include "profile/trace.h"

/* For weighing a timeline's work against its waits in a way that is the same on every board. */
#define BF_NOMINAL_INSTRUCTIONS_PER_SECOND 1e9

/* A board's pace with a given number of threads running at once. */
struct bf_pace {
    /* pace[K - 1] is how many seconds of lone work on the fastest core K running threads get through in a second,
     * between them. With more threads than `cores`, the last entry holds. */
    const double *pace;
    unsigned cores;
};

struct bf_schedule {
    double seconds;
    double core_seconds;    /* busy time, summed over cores */
    double sleep_seconds;   /* no core was at work, and a thread slept */
    double outside_seconds; /* no core was at work, and a thread waited for the outside world */
};

/* When one segment ran. */
struct bf_turn {
    double start_seconds, idle_from_seconds, end_seconds;
    double core_seconds;
};

/* Room for a turn for each segment of each thread, in order. Free it with g_free. */
struct bf_turn *bf_turns_new(const struct bf_trace *trace);

/* `thread_seconds[N]` is the CPU time of thread N alone on the fastest core, spread evenly over its instructions.
 * Running threads share the pace equally. Always ends, even if a damaged timeline has a cycle. `turns` may be NULL. */
struct bf_schedule bf_schedule_run(const struct bf_trace *trace, const double *thread_seconds, struct bf_pace pace,
                                   struct bf_turn *turns);
