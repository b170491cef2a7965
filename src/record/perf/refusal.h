/* refusal.h: why the kernel would not count, and what mends that. */
#pragma once

#include "util/error.h"

#include <stdbool.h>

struct bf_refusal {
    int cause;          /* errno of perf_event_open */
    bool pmu_listed;    /* in sysfs */
    bool needs_kernel;  /* the core cannot leave kernel mode out */
    bool under_seccomp; /* as in most containers */
    double paranoid;    /* kernel.perf_event_paranoid; may be unknown */
};

/* Always returns -1. */
int bf_refusal_explain(const struct bf_refusal *refusal, struct bf_error *err);
