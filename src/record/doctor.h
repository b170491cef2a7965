/* doctor.h: what works on this machine, and what mends the rest. */
#pragma once

#include "arch/arch.h"

#include <glib.h>
#include <stdbool.h>

struct bf_finding {
    const char *check; /* counters, pmu, trace, time, sysroot or cross */
    enum bf_isa isa;   /* of trace and cross, else unknown */
    bool works;
    char *detail; /* if it does not work, the cause and the fix */
};

/* An array of struct bf_finding that owns their text. Free it with g_array_unref. */
GArray *bf_doctor_examine(void);
