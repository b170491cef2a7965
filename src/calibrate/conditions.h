/* conditions.h: what makes a calibration understate a machine: other programs, power saving and throttling. */
#pragma once

#include "calibrate/machine.h"

#include <stdbool.h>

/* At one moment, for one CPU. Each figure may be unknown. */
struct bf_conditions {
    double wall_seconds, own_seconds;
    double busy_seconds; /* of all CPUs since boot */
    char governor[32];   /* empty unless it holds the clock down */
    double rated_mhz, limit_mhz;
    double throttle_count;
    bool cooling, under_voltage;
};

/* `root` holds proc/ and sys/, and is "" for this machine. */
struct bf_conditions bf_conditions_now(const char *root, unsigned cpu);
/* Whether what was measured of a cluster between the two moments understates it. Adds the causes as warnings. */
bool bf_conditions_disturbed(const struct bf_conditions *before, const struct bf_conditions *after,
                             const struct bf_machine_cluster *cluster, GPtrArray *causes);
/* Notes a clock that was steady, but below its rating. That may be how the machine is meant to run. */
void bf_conditions_note_clock(const struct bf_conditions *now, const struct bf_machine_cluster *cluster,
                              GPtrArray *warnings);
