/* played.h: a trace's waits for devices, from plays of its log. */
#pragma once

#include "model/estimate.h"
#include "model/io/demand.h"

/* Adds the target's devices of that grade to the prices, if the profile uses any. */
void bf_io_price(struct bf_prices *prices, const struct bf_profile *profile, const struct bf_platform *platform,
                 enum bf_grade grade);
/* `worst_iteration_seconds` may be unknown. */
struct bf_io_outcome bf_io_outcome_of(const struct bf_schedule *schedule, double worst_iteration_seconds);
/* Plays the log again with cheap devices and with good ones, where they could matter, and widens the range to both. */
void bf_io_play_grades(struct bf_estimate *estimate, const struct bf_profile *profile,
                       const struct bf_platform *platform, const struct bf_topology *machine, struct bf_prices prices,
                       const struct bf_schedule *typical);
