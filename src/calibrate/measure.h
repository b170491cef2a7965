/* measure.h: timing the clock and the kinds of work on this machine. */
#pragma once

#include "profile/host.h"

/* Fills in `mhz` and `work_seconds`. */
void bf_measure_speed(struct bf_host *host);
