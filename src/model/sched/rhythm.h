/* rhythm.h: how a run is spread over time on a board: its load, and its iterations. Unknown figures are NaN. */
#pragma once

#include "model/sched/schedule.h"
#include "util/figure.h"

/* The run is cut into this many equal stretches. */
enum { BF_LOAD_STRETCHES = 50 };

/* Shares from 0 to 1. No thread is taken to move between cores, so the busiest core has at least the busiest thread. */
struct bf_load_share {
    double busiest_core, board;
};

/* Known for every traced run. */
struct bf_load {
    struct bf_load_share mean, worst;
    double worst_stretch_seconds; /* the length over which `worst` is taken: whole periods, where there are any */
    struct bf_load_share series[BF_LOAD_STRETCHES];
};

/* Known if the program paces itself: it keeps sleeping, for a fixed time or until the next tick of a clock. */
struct bf_pacing {
    double period_seconds; /* what it asks for; unknown if its sleeps do not allow for its work */
    double cycles;         /* how often its busiest such thread slept */
    double cpu_seconds;    /* of the whole program, for each of those cycles */
};

struct bf_pacing bf_pacing_of(const struct bf_trace *trace, double core_seconds);

/* Known if the program marks its iterations. Each time is from an iteration's start to its end, less its sleeps and its
 * waits for the outside world. */
struct bf_iterations {
    double count;
    double median_seconds, p99_seconds, worst_seconds;
    double worst_seconds_low, worst_seconds_high; /* the range of the worst, as that of the run's time */
    double cpu_seconds;                           /* the mean for one iteration, over all threads */
    double worst_share;                           /* of the run's work, that the worst one does */
};

struct bf_rhythm {
    struct bf_load load;
    struct bf_pacing pacing;
    struct bf_iterations iterations;
};

struct bf_rhythm bf_rhythm_unknown(void);

/* A schedule, with what it was made from. */
struct bf_run_times {
    const struct bf_trace *trace;
    const double *thread_seconds;
    struct bf_pace pace;
    struct bf_schedule schedule;
    const struct bf_turn *turns;
};

/* The range of a time at work runs from that time divided by `range_factor` to that time multiplied by it. */
struct bf_rhythm bf_rhythm_of(const struct bf_run_times *run, double range_factor);
