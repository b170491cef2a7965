/* blind_spots.h: signs that a program is of a kind that counts or a time make out to be quicker than it is. */
#pragma once

#include "model/analytic/user_cost.h"

/* Warns of each sign, and returns how many times longer than `cost` the work may therefore be. Where no limit is known,
 * the warning forbids `fits` instead. */
double bf_blind_spot_factor(const struct bf_profile *profile, const struct bf_source *source, enum bf_isa userland,
                            const struct bf_cluster *cluster, const struct bf_memory_system *memory,
                            const struct bf_cost *cost, GPtrArray *warnings);
