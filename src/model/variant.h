/* variant.h: a board as it would be with a change, in a form that every estimator takes. */
#pragma once

#include "model/model.h"

/* Fills `board` with a changed copy of the target's, and returns the same target on it. */
struct bf_target bf_variant_target(const struct bf_target *target, struct bf_variant variant, struct bf_board *board);
