/* pacing.h: whether a program paces itself: it keeps sleeping, for a fixed time or until the next tick of a clock. */
#pragma once

#include "model/sched/scheduler.h"

/* A thread goes in cycles if it gives way to a clock, or to its input, this often. */
enum { BF_LEAST_CYCLES = 3 };

/* Each figure is unknown if it does not. */
struct bf_pacing {
    uint32_t thread;       /* the busiest that does, or BF_NONE */
    double period_seconds; /* what it asks for; unknown if its sleeps do not allow for its work */
    double cycles;         /* how often it slept */
    double ticks;          /* how many of those sleeps were until a tick */
    double work_share;     /* of the run's instructions, that are that thread's */
    double cpu_seconds;    /* of the whole program, for each cycle */
    double late_ticks;
};

struct bf_pacing bf_pacing_unknown(void);
/* All but the last two figures, which depend on the board. */
struct bf_pacing bf_pacing_of(const struct bf_trace *trace);
/* Adds those two. */
struct bf_pacing bf_pacing_in(struct bf_pacing pacing, const struct bf_trace *trace,
                              const struct bf_schedule *schedule);
