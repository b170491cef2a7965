/* readings.h: what the counters read, scaled for multiplexing into a profile's figures. */
#pragma once

#include "profile/profile.h"
#include "record/perf/pmu.h"

/* As the kernel gives it. All zero for an event that was not opened. */
struct bf_counter_reading {
    uint64_t value, enabled_ns, running_ns;
};

struct bf_readings {
    struct bf_counter_reading events[BF_MAX_PMUS][BF_ROLE_COUNT];
    double task_seconds;  /* the CPU time during which counters were attached; may be unknown */
    double busy_per_core; /* hardware threads at work on the whole machine, for each core; may be unknown */
};

/* Fills in the counts, the mix and the warnings. The profile must have its CPU time already. */
void bf_readings_scale(const struct bf_pmus *pmus, const struct bf_readings *readings, struct bf_profile *profile);
