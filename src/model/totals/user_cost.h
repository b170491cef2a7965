/* user_cost.h: a program's own work on a cluster, from its counts or else from its CPU time. */
#pragma once

#include "model/totals/cost.h"
#include "model/totals/source.h"

/* A set with bit N for each clue N that the profile lacks. */
unsigned bf_missing_clues(const struct bf_profile *profile, const struct bf_source *source);

/* The profile has an instruction count or a CPU time. */
struct bf_cost bf_user_cost(const struct bf_fitted *fitted, const struct bf_profile *profile,
                            const struct bf_source *source, enum bf_isa userland, const struct bf_cluster *cluster,
                            const struct bf_memory_system *memory);
