/* calibrate.h: how fast this machine is, so that a time taken on it can be scaled to a board. */
#pragma once

#include "profile/host.h"

#include <glib.h>

/* Takes about a second the first time, and again if the CPU changes. Warns if the result cannot be kept. */
struct bf_host bf_calibrate_host(GPtrArray *warnings);

/* How many times slower than `host`'s calibration this machine is just now, as when another program shares the core or
 * the clock is held down. Takes about a fiftieth of a second on a desktop. */
double bf_calibrate_slowdown(const struct bf_host *host);

/* Times the clock and the kinds of work afresh, into `mhz` and `work_seconds`. */
void bf_calibrate_speed(struct bf_host *host);

/* The CPU time of the calling thread. */
double bf_thread_seconds(void);
/* Lowers `best_seconds`, which starts unknown, to the CPU time since `start`. */
void bf_keep_best(double *best_seconds, double start);
