/* limits.h: tells work that lasts for a set time, and so would be more or less work on another board. */
#pragma once

#include <stdint.h>

/* A thread's run of readings of the clock. Starts as zeros. */
struct bf_clock_watch {
    int64_t first, last;
    int64_t gap; /* the longest of late */
    uint64_t readings, quick_readings;
};

/* Each returns the time that it shows to have been ruled by the clock, which is mostly 0. */
int64_t bf_limit_of_reading(struct bf_clock_watch *watch, int64_t time);
/* The thread has stopped reading the clock. */
int64_t bf_limit_of_watch(struct bf_clock_watch *watch);
/* A timer that does not repeat has signalled, `length` after it was armed. */
int64_t bf_limit_of_timer(int64_t length, int64_t cpu_time);
