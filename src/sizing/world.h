/* world.h: what a program did because of the board that it was shown, and would not do on another. */
#pragma once

#include "sizing/requirement.h"

/* A recording, as far as its board matters. */
struct bf_recorded_world {
    const struct bf_world *world; /* NULL if the program was shown no board */
    struct bf_target target;      /* its board is NULL if the catalog lacks it */
    struct bf_habits habits;
    double peak_bytes; /* may be unknown */
};

/* Borrows the profile. */
struct bf_recorded_world bf_recorded_world_of(const struct bf_profile *profile, const struct bf_catalog *catalog,
                                              struct bf_habits habits, const struct bf_requirement *requirement);
/* Adds the warnings that hold for every board. */
void bf_world_warn(GPtrArray *warnings, const struct bf_recorded_world *recorded,
                   const struct bf_requirement *requirement);
/* Adds to the estimate's warnings. `spec` names its target. */
void bf_world_check(struct bf_estimate *estimate, const char *spec, const struct bf_recorded_world *recorded,
                    const struct bf_requirement *requirement);
/* It is late for too many of its ticks to be said to keep its pace. */
bool bf_falls_behind(const struct bf_estimate *estimate);
