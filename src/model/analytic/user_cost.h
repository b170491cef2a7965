/* user_cost.h: a program's own work on a cluster, from its counts or else from its CPU time. */
#pragma once

#include "model/analytic/cost.h"
#include "model/analytic/source.h"

/* The cycles that go with the instruction count: as counted, or from a CPU time. They may be unknown. */
double bf_counted_cycles(const struct bf_profile *profile, const struct bf_source *source);

/* A set with bit N for each clue N that the profile lacks. */
unsigned bf_missing_clues(const struct bf_profile *profile, const struct bf_source *source);

/* From 0 for a program with as many branches as most, or an unknown number, to 1 for one with next to none. */
double bf_straightness(const struct bf_profile *profile);

/* The profile has an instruction count or a CPU time. */
struct bf_cost bf_user_cost(const struct bf_fitted *fitted, const struct bf_profile *profile,
                            const struct bf_source *source, enum bf_isa userland, const struct bf_cluster *cluster,
                            const struct bf_memory_system *memory);
