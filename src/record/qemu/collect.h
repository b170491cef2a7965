/* collect.h: from the records that the plugin left to a profile. */
#pragma once

#include "profile/profile.h"
#include "profile/shared/records.h"

/* Sets the profile's trace, instruction set, counts and mix. Records that make no sense are passed over. */
void bf_collect(struct bf_arena *arena, struct bf_profile *profile);

/* A thread's windows, which are spread evenly over its instructions. */
struct bf_thread_windows {
    uint64_t instructions;
    uint32_t windows;
};

struct bf_window_choice {
    uint32_t thread, window;
    double weight;
};

/* Which windows a profile keeps: up to about `budget` struct bf_window_choice, in order. Their weights add up to the
 * instructions of all the threads. */
GArray *bf_select_windows(const struct bf_thread_windows *threads, uint32_t count, uint32_t budget);
