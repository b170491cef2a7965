/* core.h: a kind of CPU core, as the timing model sees it. */
#pragma once

#include "isa/isa.h"
#include "isa/uop.h"

/* Where a figure came from, most trusted first. */
enum bf_basis { BF_BASIS_MEASURED, BF_BASIS_PUBLISHED, BF_BASIS_FITTED, BF_BASIS_ASSUMED, BF_BASIS_COUNT };
extern const char *const bf_basis_names[BF_BASIS_COUNT];

/* How far to trust a figure, and where it came from. `source` is NULL if the figure is unknown. */
struct bf_origin {
    enum bf_basis basis;
    const char *source;
};

/* Each parameter's name in db/core_parameters.csv, and its physical bounds. Times are in cycles. */
#define BF_CORE_PARAMETERS(X)                                                                                          \
    X(WIDTH, "width", 1, 8)                     /* instructions decoded in a cycle */                                  \
    X(REORDER_WINDOW, "reorder_window", 0, 512) /* micro-ops in flight; 0 for an in-order core */                      \
    X(MISPREDICT_PENALTY, "mispredict_penalty", 4, 24)                                                                 \
    X(TAKEN_BRANCH_BUBBLE, "taken_branch_bubble", 0, 4)                                                                \
    X(STORE_FORWARDING, "store_forwarding", 1, 12)                                                                     \
    X(LINE_BYTES, "line_bytes", 32, 64)                                                                                \
    X(L1_LATENCY, "l1_latency", 2, 5)                                                                                  \
    X(L2_LATENCY, "l2_latency", 6, 40)                                                                                 \
    X(OUTSTANDING_MISSES, "outstanding_misses", 1, 32)                                                                 \
    X(L1_TLB_ENTRIES, "l1_tlb_entries", 8, 64)                                                                         \
    X(L1_TLB_MISS, "l1_tlb_miss", 0, 30)                                                                               \
    X(L2_TLB_ENTRIES, "l2_tlb_entries", 0, 4096)

enum bf_core_parameter {
#define BF_CORE_ENUM(id, name, low, high) BF_CORE_##id,
    BF_CORE_PARAMETERS(BF_CORE_ENUM)
#undef BF_CORE_ENUM
        BF_CORE_PARAMETER_COUNT
};
extern const char *const bf_core_parameter_names[BF_CORE_PARAMETER_COUNT];
extern const struct bf_bounds {
    double low, high;
} bf_core_parameter_bounds[BF_CORE_PARAMETER_COUNT];

enum { BF_MAX_PIPES = 16 };

struct bf_timing {
    double latency;      /* from its operands to its result */
    double late_latency; /* from an accumulator to its result */
    double per_cycle;    /* with all of its pipes */
    uint16_t pipes;      /* it takes any one of these; bits follow the order in which a core's rows name them */
    uint8_t slots;       /* issue slots that it takes on an in-order core: 1, or 2 if nothing pairs with it */
    enum bf_basis basis;
};

struct bf_core {
    const char *id;   /* cortex-a53 */
    const char *name; /* Cortex-A53 */
    unsigned midr_part;
    bool runs_arm64, runs_armhf;
    unsigned features;    /* without crypto, which each SoC chooses */
    double dmips_per_mhz; /* as datasheets quote it */
    struct bf_origin dmips_origin;
    double parameters[BF_CORE_PARAMETER_COUNT];
    enum bf_basis parameter_basis[BF_CORE_PARAMETER_COUNT];
    struct bf_timing timings[BF_OP_COUNT];
};
