/* question.h: what the user asked. */
#pragma once

#include "sizing/verdict.h"

/* How the boards of a question came to be there. */
enum bf_choice { BF_CHOICE_ALL, BF_CHOICE_FILTERED, BF_CHOICE_NAMED };

struct bf_question {
    const struct bf_target *targets; /* at least one */
    size_t target_count;
    enum bf_choice choice;
    enum bf_isa userland; /* unknown for each board's default */
    struct bf_requirement requirement;
    const struct bf_measurement *measurements;
    size_t measurement_count;
    bool show_all; /* leave no board out of a table */
    bool by_soc;
    bool explain;     /* spare no cost: explain every named board, and count the instances on all that are shown */
    bool explain_one; /* where no board would be explained, explain the one that was chosen */
};
