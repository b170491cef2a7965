/* together.h: what programs on one board do to each other's times. See docs/internals/plans.md. */
#pragma once

#include "model/plan/role.h"

/* What all of a program's instances ask for, which may be more than the board has. */
struct bf_role_demand {
    double cores;                      /* with a job spread over the time that it is allowed */
    double worst_cores;                /* while a job is at its busiest */
    double channels[BF_CHANNEL_COUNT]; /* shares of their time, spread as `cores` is */
};

/* That of its busiest channel. */
static inline double bf_device_load(const double channels[BF_CHANNEL_COUNT], enum bf_device device)
{
    return device == BF_DEVICE_STORAGE ? channels[BF_CHANNEL_STORAGE]
                                       : fmax(channels[BF_CHANNEL_SEND], channels[BF_CHANNEL_RECEIVE]);
}

/* Adds to each estimate what the others delay its run, its worst iteration and its ticks. All parts are for one
 * target, and for one crowd of threads. Fills in a demand for each. */
void bf_play_together(const struct bf_role *roles, unsigned count, struct bf_role_demand *demands);
