/* stretches.h: from the threads' logs in the arena to their stretches in a profile. */
#pragma once

#include "profile/profile.h"
#include "profile/shared/records.h"

/* `records` has a struct bf_thread_record for each of the trace's threads, whose instructions must be known. Also sets
 * the figures of memory. */
void bf_collect_stretches(struct bf_arena *arena, const GPtrArray *records, struct bf_profile *profile);
