/* capacity.h: how far a board can be pushed before it misses the deadline. Each search takes several more estimates. */
#pragma once

#include "sizing/verdict.h"

/* Finds the most copies, up to BF_MAX_INSTANCES, whose verdict would be `fits`. */
void bf_fit_count_instances(struct bf_fit *fit, struct bf_model *model, const struct bf_profile *profile,
                            const struct bf_requirement *requirement);
/* Finds the clock that leaves no headroom. */
void bf_fit_find_clock(struct bf_fit *fit, struct bf_model *model, const struct bf_profile *profile,
                       const struct bf_requirement *requirement);
