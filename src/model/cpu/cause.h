/* cause.h: the cycles that work takes on a core, and what they are spent on. */
#pragma once

enum bf_cause {
    BF_CAUSE_ISSUE,
    BF_CAUSE_DEPENDENCIES,
    BF_CAUSE_BRANCHES,
    BF_CAUSE_FLOAT, /* floating point, SIMD and crypto: their latency and their pipes */
    BF_CAUSE_L1,    /* waiting for loads that hit */
    BF_CAUSE_L2,
    BF_CAUSE_L3,
    BF_CAUSE_MEMORY,
    BF_CAUSE_KERNEL,
    BF_CAUSE_COUNT
};

struct bf_cost {
    double instructions;
    double cycles[BF_CAUSE_COUNT];
    double total_cycles;
    double dram_bytes;
    double sampling_error; /* of a replay: the standard error of total_cycles, as a share of it */
};
