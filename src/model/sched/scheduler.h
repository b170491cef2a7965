/* scheduler.h: plays a log on a machine. See docs/internals/model.md. */
#pragma once

#include "model/sched/sharing.h"
#include "profile/trace.h"

/* For weighing a log's work against its waits in a way that is the same on every board. */
#define BF_NOMINAL_INSTRUCTIONS_PER_SECOND 1e9

/* A moment of a run. */
struct bf_run_clocks {
    double seconds;
    double core_seconds; /* busy time so far, summed over the threads of one instance */
    double idle_seconds; /* so far, with no core at work */
};

/* When one stretch ran. */
struct bf_turn {
    struct bf_run_clocks work_began, work_ended, ended;
    double core_seconds;
    double inner_idle_seconds; /* among its work, if it is merged */
    double late_ticks;
};

struct bf_schedule {
    double seconds, core_seconds;
    double sleep_seconds;   /* no core was at work, and a thread slept */
    double outside_seconds; /* no core was at work, and a thread waited for the outside world */
    struct bf_turn *turns;  /* for each stretch of each thread, in order */
};

/* Always ends, even if a damaged log has a cycle. */
struct bf_schedule bf_schedule_of(const struct bf_trace *trace, const struct bf_topology *machine,
                                  const struct bf_prices *prices);
void bf_schedule_clear(struct bf_schedule *schedule);
