/* merge.h: keeps a thread's log short, however long the thread lives. */
#pragma once

#include "profile/shared/timeline.h"

/* Merges light neighbours until about `most` remain, and returns how many do. Sums are kept. Of the iterations, the
 * longest stay, and some of the others, each of which then stands for those that took about as long. */
uint32_t bf_stretches_merge(struct bf_stretch_record *records, uint32_t length, uint32_t most);
/* Adds the wait at the stretch's start to those for which there is no dependency. */
void bf_stretch_count_wait(struct bf_stretch *sum, const struct bf_stretch_record *record);
