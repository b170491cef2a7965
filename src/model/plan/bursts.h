/* bursts.h: the most that a program does within a given length of time, wherever in its run that is. */
#pragma once

#include "model/plan/outline.h"

struct bf_bursts;

/* Borrows the outline. */
struct bf_bursts *bf_bursts_new(const struct bf_outline *outline);
void bf_bursts_free(struct bf_bursts *bursts); /* accepts NULL */
/* A shift for each crew, in the busiest window of 2^exponent seconds. `bursts` owns them. */
const struct bf_shift *bf_bursts_within(struct bf_bursts *bursts, int exponent);
