/* totals.h: the waits for storage and the network that a run's totals show, which is less than a log does. */
#pragma once

#include "model/estimate.h"
#include "profile/profile.h"

/* Totals do not count syncs, so this is how many there may have been. 0 if a figure is missing. */
double bf_io_most_syncs(const struct bf_profile *profile);
/* Adds them to an estimate that has its work, its waiting and their range. */
void bf_io_add_totals(struct bf_estimate *estimate, const struct bf_profile *profile,
                      const struct bf_platform *platform);
