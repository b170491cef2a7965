/* range.h: from the doubts about an estimate to its range. Each doubt is a standard deviation of log(time). */
#pragma once

#include "model/model.h"

/* Four cases of five lie within this many standard deviations. */
#define BF_FOUR_OF_FIVE 1.2816

/* Sets seconds_low and seconds_high. `evidence_spread` is the doubt that comes from the recording; that about the
 * core, the board's memory and the kernel is added here. Returns the factor by which time at work is widened. */
double bf_estimate_set_range(struct bf_estimate *estimate, double evidence_spread);
