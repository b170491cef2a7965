/* extensions.h: the optional instructions that a trace executed, held against those that a board has. */
#pragma once

#include "diag/warnings.h"
#include "model/model.h"

/* The block that used a feature most. */
struct bf_feature_use {
    const struct bf_block *block; /* NULL if none did */
    double executions;
};

struct bf_extensions {
    const struct bf_profile *profile;
    struct bf_feature_use needed[BF_FEATURE_COUNT];
    struct bf_feature_use dispatched[BF_FEATURE_COUNT]; /* by code that may have been chosen for the CPU at run time */
};

struct bf_extensions bf_extensions_of(const struct bf_profile *profile);
/* If the program would die on the estimate's board, it becomes one that cannot run. Dispatched code only warns. */
void bf_extensions_check(const struct bf_extensions *extensions, struct bf_estimate *estimate);
