/* segments.h: keeping a timeline short. */
#pragma once

#include "profile/shared/timeline.h"

/* Merges neighbours, so that at most `most` remain, and returns how many do. `most` is at least 2. Long segments are
 * left alone, and every sum is kept. */
uint32_t bf_segments_merge(struct bf_segment_record *segments, uint32_t length, uint32_t most);
/* Takes out the sleep that passed while other threads worked. */
void bf_segment_uncover(struct bf_segment_record *record);
