/* answer.h: the one result that every format prints. */
#pragma once

#include "sizing/explanation.h"
#include "sizing/question.h"

/* The boards of one SoC. */
struct bf_soc_fit {
    const struct bf_fit *typical; /* the one of middle speed */
    const struct bf_fit *fastest, *slowest;
    unsigned boards, boards_that_fit;
};

struct bf_answer {
    const struct bf_profile *profile;
    struct bf_question question;
    struct bf_fit *fits; /* in the order of the question's targets */
    size_t count;
    GPtrArray *ranking; /* every struct bf_fit, fastest first, and last those that cannot run */
    GArray *socs;       /* struct bf_soc_fit, fastest first; NULL unless asked for */
    size_t verdict_counts[BF_VERDICT_COUNT];
    const struct bf_fit *slowest_fit, *cheapest_fit; /* among those whose verdict is `fits`; either may be NULL */
    double required_mips[BF_ISA_COUNT];              /* by userland: the median of the boards that run it, or unknown */
    struct bf_evidence evidence;
    GPtrArray *warnings;    /* those that hold for every board */
    struct bf_model *model; /* kept for the text of the evidence, and for explanations */
};

/* Borrows the profile, the catalog and the question's targets for its life. */
struct bf_answer *bf_answer_new(const struct bf_profile *profile, const struct bf_catalog *catalog,
                                const struct bf_question *question, struct bf_error *err);
void bf_answer_free(struct bf_answer *answer); /* accepts NULL */

/* Gives fits[index] its explanation, unless it has one or cannot run. */
void bf_answer_explain(struct bf_answer *answer, size_t index);
/* Those that a table shows: as they were named, else fastest first. */
GPtrArray *bf_answer_shown(const struct bf_answer *answer);
