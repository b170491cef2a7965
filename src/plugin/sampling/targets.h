/* targets.h: the four reference predictors of indirect jumps and calls. */
#pragma once

#include <stdint.h>

struct bf_targets;

struct bf_targets *bf_targets_new(void); /* free it with g_free */
/* Predicts the branch at `address`, and learns from it. Returns bit N if predictor N (enum bf_predictor) was wrong. */
unsigned bf_targets_resolve(struct bf_targets *targets, uint64_t address, uint64_t target);
