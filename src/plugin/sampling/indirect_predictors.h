/* indirect_predictors.h: the four reference predictors of indirect jumps and calls. */
#pragma once

#include <stdint.h>

struct bf_indirect_predictors;

struct bf_indirect_predictors *bf_indirect_predictors_new(void); /* free it with g_free */
/* Predicts the branch at `address`, and learns from it. Returns bit N if predictor N (enum bf_predictor) was wrong. */
unsigned bf_indirect_predictors_resolve(struct bf_indirect_predictors *predictors, uint64_t address, uint64_t target);
