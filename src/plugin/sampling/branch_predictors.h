/* branch_predictors.h: the four reference predictors of conditional branches. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct bf_branch_predictors;

struct bf_branch_predictors *bf_branch_predictors_new(void); /* free it with g_free */
/* Predicts the branch at `address`, and learns from it. Returns bit N if predictor N (enum bf_predictor) was wrong. */
unsigned bf_branch_predictors_resolve(struct bf_branch_predictors *state, uint64_t address, bool taken,
                                      bool first_execution);
