/* calibrate.h: how fast this machine is, so that a time taken on it can be scaled to a board. */
#pragma once

#include "profile/host.h"

#include <glib.h>
#include <sched.h>
#include <stdbool.h>

struct bf_confinement {
    int kind; /* of core, as its place among the machine's, from 1; 0 where all are alike */
    cpu_set_t before;
};
/* Where the cores are of several kinds, keeps this thread, and what it starts, to the fastest that it may use. */
struct bf_confinement bf_confine_to_one_kind(void);
void bf_confinement_end(const struct bf_confinement *confinement);

/* Of the fastest kind of core. Takes about a second, unless an earlier result was kept; one that was disturbed never
 * is. Warns if it cannot be written, or if the clock is held down. */
struct bf_host bf_calibrate_host(GPtrArray *warnings);
/* The same for a run that is about to start, and so has the same clock. */
struct bf_host bf_calibrate_host_for_run(GPtrArray *warnings);

/* How many times slower than `host`'s calibration this machine is just now, as when another program shares the core or
 * the clock is held down. Takes about a fiftieth of a second on a desktop. */
double bf_calibrate_slowdown(const struct bf_host *host);

/* Times the clock and the kinds of work afresh, into `mhz` and `work_seconds`. */
void bf_calibrate_speed(struct bf_host *host);
