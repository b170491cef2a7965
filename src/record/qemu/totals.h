/* totals.h: a profile's figures from its trace. */
#pragma once

#include "profile/profile.h"

/* Chooses the profile's instruction set, and counts the instructions and mix of the code in it. */
void bf_total_trace(struct bf_profile *profile);
