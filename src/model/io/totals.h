/* totals.h: the waits for storage and the network that a run's totals show, which is less than a log does. */
#pragma once

#include "model/estimate.h"
#include "profile/profile.h"

/* Totals do not count syncs, so this adds as many as that end of the range, or its middle, allows for. */
struct bf_stretch bf_io_totals_with_syncs(const struct bf_profile *profile, enum bf_grade grade);
/* Adds the waits to an estimate that has its work, its waiting and their range. */
void bf_io_add_totals(struct bf_estimate *estimate, const struct bf_profile *profile,
                      const struct bf_platform *platform);
