/* saturation.h: a server's profile as it would be if the next request were always there. Its waits are the load
 * generator's pace, which says nothing about a board. */
#pragma once

#include "sizing/requirement.h"

bool bf_is_saturated_for(const struct bf_profile *profile, const struct bf_requirement *requirement);
/* Shares all but the times with `profile`, which must outlive it. */
struct bf_profile *bf_saturated_new(const struct bf_profile *profile);
void bf_saturated_free(struct bf_profile *saturated); /* accepts NULL */

/* A load of few connections cannot show how far a server works in parallel: workers may have stayed idle, or never met
 * at a lock. The range is then from every core at work to one for each connection. */
void bf_saturated_allow_for_workers(struct bf_estimate *estimate, const struct bf_profile *saturated,
                                    unsigned instances);
