/* from_counts.h: the estimate from totals alone: instructions, cycles, misses and mix, or only CPU time. */
#pragma once

#include "model/analytic/source.h"
#include "model/model.h"

/* Fills in the figures of an estimate whose target and userland are set. The profile has an instruction count or a CPU
 * time. */
void bf_estimate_from_counts(const struct bf_profile *profile, const struct bf_source *source,
                             struct bf_estimate *estimate);
