/* pacing.h: what a thread means by a sleep: a length of time, or the next tick of a clock.
 *
 * A deadline that the program works out from the clock has the emulator's slowness in it. What does not is the step
 * from the previous deadline, or from the reading that it was added to. The one that is regular is the one meant. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BF_READINGS = 4 };

/* Starts as zeroes. Times are nanoseconds on the program's clocks. */
struct bf_pacer {
    struct bf_reading {
        int64_t time;
        uint64_t position;
    } readings[BF_READINGS]; /* the latest first */
    bool read_since_sleep;
    uint64_t work; /* the last long gap between readings, in instructions */
    bool slept_since_work;
    int64_t deadline, step, length, period; /* of the previous sleep; 0 if it had none */
};

struct bf_intent {
    int64_t sleep, period; /* one is 0 */
    bool may_start_period; /* the next period would be reckoned from its end */
    bool anchored;         /* the period is reckoned from `anchor_position` */
    uint64_t anchor_position;
};

/* The thread's positions start again from 0. */
void bf_pacer_restart(struct bf_pacer *pacer);
/* Returns the instructions since the last reading, if they look like a cycle whose sleep was skipped. Otherwise 0. */
uint64_t bf_pacer_read_clock(struct bf_pacer *pacer, int64_t time, uint64_t position);
struct bf_intent bf_pacer_sleep_for(struct bf_pacer *pacer, int64_t length, uint64_t position);
/* `now` is on the deadline's clock. */
struct bf_intent bf_pacer_sleep_until(struct bf_pacer *pacer, int64_t deadline, int64_t now, uint64_t position);
