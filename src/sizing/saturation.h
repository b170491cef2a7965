/* saturation.h: a server's profile as it would be if the next request were always there. Its waits are the load
 * generator's pace, which says nothing about a board. */
#pragma once

#include "profile/profile.h"

/* Shares all but the times with `profile`, which must outlive it. */
struct bf_profile *bf_saturated_new(const struct bf_profile *profile);
void bf_saturated_free(struct bf_profile *saturated); /* accepts NULL */
