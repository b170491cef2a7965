/* selection.h: which of the recorded windows a profile keeps, and what each stands for. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A thread's windows, which are spread evenly over its instructions. */
struct bf_thread_windows {
    uint64_t instructions;
    uint32_t windows;
};

struct bf_window_choice {
    uint32_t thread, window;
    double weight;
};

/* About `budget` at most of struct bf_window_choice, in order, whose weights add up to the instructions of all the
 * threads. */
GArray *bf_select_windows(const struct bf_thread_windows *threads, uint32_t count, uint32_t budget);
