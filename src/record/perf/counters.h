/* counters.h: hardware counters on a command and all that it starts. */
#pragma once

#include "profile/profile.h"
#include "record/perf/pmu.h"
#include "util/error.h"

#include <sys/types.h>

struct bf_counters;

/* Counts a short loop of this process, to learn whether counting works here. NULL, with cause and fix, if not. */
struct bf_counters *bf_counters_new(struct bf_error *err);
void bf_counters_free(struct bf_counters *counters); /* accepts NULL */
/* Counting starts at the next exec of `pid`. */
int bf_counters_attach(struct bf_counters *counters, pid_t pid, struct bf_error *err);
/* Counting starts now, on these running threads, given as pid_t. */
int bf_counters_join(struct bf_counters *counters, const GArray *threads, struct bf_error *err);
/* Ends the counting. The profile must have its CPU time. */
void bf_counters_read(struct bf_counters *counters, struct bf_profile *profile);

/* How many events the kernel lets `pmu` count at once. 0 if it refuses to count. */
unsigned bf_counters_capacity(const struct bf_pmu *pmu);

/* Why the kernel would not count. */
struct bf_refusal {
    int cause;          /* errno of perf_event_open */
    bool pmu_listed;    /* in sysfs */
    bool needs_kernel;  /* the core cannot leave kernel mode out */
    bool under_seccomp; /* as in most containers */
    double paranoid;    /* kernel.perf_event_paranoid; may be unknown */
};

/* Words the cause and what mends it. Always returns -1. */
int bf_refusal_explain(const struct bf_refusal *refusal, struct bf_error *err);
