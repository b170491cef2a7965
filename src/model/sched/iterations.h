/* iterations.h: how long a program's marked iterations take. */
#pragma once

#include "model/sched/scheduler.h"

/* Unknown unless the program marks them. Each time is from an iteration's start to its end, with its waits. */
struct bf_iterations {
    double count;
    double median_seconds, p99_seconds, worst_seconds;
    double median_idle_seconds, p99_idle_seconds, worst_idle_seconds; /* the parts of those that no board shortens */
    double worst_seconds_low, worst_seconds_high;                     /* the range of the worst */
    double busiest_seconds, busiest_idle_seconds; /* the one with the most work, which is the worst if work is slow */
    double busiest_cpu_seconds;                   /* of that one, over all threads, as the log was priced */
    double cpu_seconds;                           /* the mean for one iteration, over all threads */
    double worst_share;                           /* of the run's work, that the worst one does */
};

struct bf_iterations bf_iterations_unknown(void);
/* `schedule` is the trace's, from that machine and those prices. The range has no width yet. */
struct bf_iterations bf_iterations_of(const struct bf_trace *trace, const struct bf_topology *machine,
                                      const struct bf_prices *prices, const struct bf_schedule *schedule);

/* Multiplies the time at work by `factor`, and gives it a range from that divided by `range_factor` to that multiplied
 * by it. */
void bf_iterations_scale(struct bf_iterations *iterations, double factor, double range_factor);
/* Multiplies the time at work at the quick end of the range by `quick`, and at the slow end by `slow`. */
void bf_iterations_stretch_range(struct bf_iterations *iterations, double quick, double slow);
