/* capacity.h: how many copies of a program a board sustains at once. */
#pragma once

#include "sizing/verdict.h"

enum { BF_MAX_INSTANCES = 10000 };

/* The most copies, up to BF_MAX_INSTANCES, whose verdict would be `fits`. Unknown without a deadline. */
double bf_max_instances(struct bf_model *model, const struct bf_profile *profile, const struct bf_fit *fit,
                        const struct bf_requirement *requirement);
