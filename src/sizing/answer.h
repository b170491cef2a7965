/* answer.h: the one result that every format prints. */
#pragma once

#include "sizing/verdict.h"

struct bf_question {
    const struct bf_target *targets; /* with none, every board is meant */
    size_t target_count;
    enum bf_isa userland; /* unknown for each board's default */
    struct bf_requirement requirement;
};

struct bf_answer {
    const struct bf_profile *profile;
    struct bf_requirement requirement;
    bool boards_named;
    struct bf_fit *fits; /* as they were named, else in order of id */
    size_t count;
    size_t verdict_counts[BF_VERDICT_COUNT];
    const struct bf_fit *slowest_fit;   /* the slowest whose verdict is `fits`, or NULL */
    double required_mips[BF_ISA_COUNT]; /* by userland: the median of the boards that run it, or unknown */
    struct bf_evidence evidence;
    GPtrArray *warnings;    /* those that hold for every board */
    struct bf_model *model; /* kept for the text of the evidence */
};

/* Borrows the profile and the catalog for its life. */
struct bf_answer *bf_answer_new(const struct bf_profile *profile, const struct bf_catalog *catalog,
                                const struct bf_question *question, struct bf_error *err);
void bf_answer_free(struct bf_answer *answer); /* accepts NULL */
