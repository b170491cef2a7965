/* collect.h: from the records that the plugin left to a profile. */
#pragma once

#include "profile/profile.h"
#include "profile/shared/records.h"

/* Sets the profile's trace, instruction set, counts and mix. Records that make no sense are passed over. */
void bf_collect(struct bf_arena *arena, struct bf_profile *profile);
