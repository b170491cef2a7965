/* events.h: which hardware event tells what, on each family of cores. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What an event is counted for. */
enum bf_role {
    BF_ROLE_INSTRUCTIONS,
    BF_ROLE_CYCLES,
    BF_ROLE_BRANCHES,
    BF_ROLE_BRANCH_MISSES,
    BF_ROLE_L1D_MISSES,
    BF_ROLE_LAST_LEVEL_MISSES,
    BF_ROLE_PREFETCH_MISSES, /* lines from DRAM that the count of last-level misses leaves out */
    BF_ROLE_SPECULATED,      /* all instructions, discarded ones too */
    BF_ROLE_LOADS,
    BF_ROLE_STORES,
    BF_ROLE_INTEGER,
    BF_ROLE_FLOAT,
    BF_ROLE_SIMD,
    BF_ROLE_MORE_SIMD, /* where the class takes two events */
    BF_ROLE_CRYPTO,
    BF_ROLE_MORE_CRYPTO,
    BF_ROLE_COUNT
};

enum bf_event_flag {
    BF_EVENT_RAW = 1 << 0,        /* `code` is the core's own */
    BF_EVENT_GENERIC = 1 << 1,    /* `code` is a PERF_COUNT_HW_ id */
    BF_EVENT_SPECULATIVE = 1 << 2 /* a share of BF_ROLE_SPECULATED, not of the retired instructions */
};

struct bf_pmu_event {
    unsigned flags;
    uint32_t code;
    const char *names; /* libpfm4's, separated by spaces, and tried before the code; or NULL */
};

struct bf_family {
    const char *name;
    const char *tables; /* libpfm4's for these cores, separated by spaces; NULL takes the one it detects */
    bool simd_as_float; /* one event counts scalar floating point, SIMD and their moves */
    bool fma_counts_twice;
    bool simd_has_crypto;         /* the count of SIMD includes it */
    bool counts_discarded;        /* its count of instructions includes those of wrong paths */
    const struct bf_family *base; /* has the roles that this one leaves out; or NULL */
    struct bf_pmu_event events[BF_ROLE_COUNT];
};

/* A core as /proc/cpuinfo names it: x86's vendor, family and model, or "arm", implementer and part. */
struct bf_core_id {
    char vendor[16];
    unsigned family, model;
};

/* Never NULL: a core that is not listed gets the events that all of its kind share. `pmu` is the name in sysfs. */
const struct bf_family *bf_family_of(const struct bf_core_id *core, const char *pmu);
/* NULL if the family cannot count that. */
const struct bf_pmu_event *bf_family_event(const struct bf_family *family, enum bf_role role);
