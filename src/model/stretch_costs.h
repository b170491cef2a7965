/* stretch_costs.h: shares a thread's cycles among its stretches, by what each of them did. */
#pragma once

#include "model/cpu/replay.h"
#include "model/kernel/kernel.h"
#include "model/memory/contention.h"

/* What is known of a whole run on one cluster. */
struct bf_run_cycles {
    const struct bf_thread_cycles *threads; /* in user mode */
    const double *windows;                  /* for each instruction */
    struct bf_kernel_costs kernel;
    double transfer; /* of one line */
    unsigned reach;  /* which of a stretch's far_lines miss the last cache */
    double hertz;
};

/* The reach that the cluster's last cache holds. */
unsigned bf_reach_of(const struct bf_cluster *cluster);
/* Returns one for each stretch of each thread, in order. Free it with g_free. */
struct bf_effort *bf_stretch_efforts(const struct bf_trace *trace, const struct bf_run_cycles *run);
