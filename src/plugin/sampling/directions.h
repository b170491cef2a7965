/* directions.h: the four reference predictors of conditional branches. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct bf_directions;

struct bf_directions *bf_directions_new(void); /* free it with g_free */
/* Predicts the branch at `address`, and learns from it. Returns bit N if predictor N (enum bf_predictor) was wrong. */
unsigned bf_directions_resolve(struct bf_directions *directions, uint64_t address, bool taken, bool first_execution);
