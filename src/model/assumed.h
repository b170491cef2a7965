/* assumed.h: what it costs an estimate that some of its board's figures are guesses. */
#pragma once

#include "model/model.h"

/* The standard deviation of log(time) that they add. The estimate's `cause_seconds` must be filled in. */
double bf_assumed_spread(const struct bf_estimate *estimate);
/* Names them, if there are any. */
void bf_warn_of_assumptions(GPtrArray *warnings, const struct bf_board *board);
