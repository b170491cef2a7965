/* measure.h: timing the clock and the kinds of work on this machine. */
#pragma once

#include "profile/host.h"

/* The CPU time of the calling thread. */
double bf_thread_seconds(void);
/* Lowers `best_seconds`, which starts unknown, to the CPU time since `start`. */
void bf_keep_best(double *best_seconds, double start);

/* Fills in `mhz` and `work_seconds`. */
void bf_measure_speed(struct bf_host *host);
