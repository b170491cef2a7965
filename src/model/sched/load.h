/* load.h: how busy a run keeps a board, over time. */
#pragma once

#include "model/sched/scheduler.h"

/* The run is cut into this many equal stretches. */
enum { BF_LOAD_STRETCHES = 50 };

/* Shares from 0 to 1. No thread is taken to move between cores, so the busiest core has at least the busiest thread. */
struct bf_load_share {
    double busiest_core, board;
};

/* Known for every traced run. It is that of all instances together. */
struct bf_load {
    struct bf_load_share mean, worst;
    double worst_stretch_seconds; /* the length over which `worst` is taken: whole periods, where there are any */
    struct bf_load_share series[BF_LOAD_STRETCHES];
};

struct bf_load bf_load_unknown(void);
/* `cycles` are those of its pacing, and may be unknown. */
struct bf_load bf_load_of(const struct bf_trace *trace, const struct bf_topology *machine,
                          const struct bf_schedule *schedule, double cycles);
