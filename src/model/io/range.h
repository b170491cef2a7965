/* range.h: puts the outcomes with each grade of device into an estimate. */
#pragma once

#include "model/estimate.h"

/* Call the first before the estimate is given the range of its work on the cores, and the second after. */
void bf_io_set_waits(struct bf_estimate *estimate, struct bf_io_outcome typical);
void bf_io_widen_range(struct bf_estimate *estimate, const struct bf_io_outcome outcomes[BF_GRADE_COUNT]);
