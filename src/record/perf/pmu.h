/* pmu.h: a machine's core PMUs, one for each type of core, and the events to open on each. */
#pragma once

#include "record/perf/events.h"

#include <stdbool.h>

enum { BF_MAX_PMUS = 4 };

struct bf_event_encoding {
    bool present;
    bool speculative;
    bool named; /* by libpfm4 */
    uint32_t type;
    uint64_t config;
};

struct bf_pmu {
    char name[64];  /* in sysfs; empty if none is listed there */
    char cpus[256]; /* as taskset -c takes them; empty for all */
    uint32_t type;
    bool is_arm_pmu;
    const struct bf_family *family;
    struct bf_event_encoding events[BF_ROLE_COUNT];
};

struct bf_pmus {
    unsigned count; /* at least 1: where sysfs lists none, only an attempt to count can tell */
    struct bf_pmu pmus[BF_MAX_PMUS];
};

/* Reads sys/ and proc/cpuinfo under `root`, which is "" for this machine. */
void bf_pmus_discover(const char *root, struct bf_pmus *found);
