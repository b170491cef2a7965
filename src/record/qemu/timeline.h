/* timeline.h: each thread's segments and kernel work, and the peak of memory, from the plugin's records. */
#pragma once

#include "profile/profile.h"
#include "profile/shared/records.h"

/* `records` has the struct bf_thread_record of each of the trace's threads, whose instructions must be known. */
void bf_collect_timeline(struct bf_arena *arena, const GPtrArray *records, struct bf_profile *profile);
