/* code.h: every block of a trace as micro-ops for one kind of target, decoded once. */
#pragma once

#include "profile/trace.h"

/* Why the target's code may be much quicker or slower than the likely reading of the recorded code. */
enum bf_doubt { BF_DOUBT_DIVISION, BF_DOUBT_LONG_DOUBLE, BF_DOUBT_HAND_VECTORS, BF_DOUBT_MATH_CALLS, BF_DOUBT_COUNT };

struct bf_block_uops {
    uint32_t first, count; /* in `uops` */
    uint32_t recorded_instructions;
    uint32_t target_instructions;
    uint32_t approximated_uops; /* unknown, or with no like-for-like form on the target */
    uint32_t vector_uops, load_uops, slow_uops, divisions;
};

/* Of the whole run, from the exact block counts. */
struct bf_code_totals {
    double instructions;       /* that the target would execute */
    double divisions;          /* of integers */
    double translated_share;   /* of the micro-ops: from another instruction set */
    double approximated_share; /* not decoded, or with no like-for-like form on the target */
    /* In the likely reading only: by how many instructions each other reading differs from it. */
    double doubted_instructions[BF_READING_COUNT][BF_DOUBT_COUNT];
};

struct bf_decoded_code {
    GArray *uops;                 /* struct bf_uop */
    struct bf_block_uops *blocks; /* one for each of the trace's */
    struct bf_code_totals totals;
};

struct bf_decoded_code bf_decoded_code_of(const struct bf_trace *trace, enum bf_isa target, unsigned features,
                                          enum bf_code_reading reading);
void bf_decoded_code_clear(struct bf_decoded_code *code);
