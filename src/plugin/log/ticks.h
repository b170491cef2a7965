/* ticks.h: tells a wait for the next tick of a regular pace from a sleep of a set length.
 *
 * The board's clock gave the program every reading, so the arithmetic behind a deadline can be checked exactly. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BF_READINGS = 8 };

/* A process's latest readings of the clock, newest first. One thread may work out what another sleeps for. */
struct bf_clock_readings {
    struct bf_reading {
        int64_t time;
        const void *thread;
        int64_t cpu_time; /* that thread's */
    } latest[BF_READINGS];
};
void bf_clock_readings_add(struct bf_clock_readings *readings, struct bf_reading reading);

/* Of one thread. Starts as zeros. */
struct bf_ticks {
    int64_t deadline, step, length; /* of its last wait that was worked out from the clock */
    int64_t period;                 /* the shortest regular step, or 0 */
    int64_t woke, cpu_time;         /* when that wait ended */
};

struct bf_timeout {
    int64_t began, deadline; /* without any slack */
    bool is_absolute, repeats;
    const void *thread;
    int64_t cpu_time;
};

struct bf_tick {
    int64_t period;   /* since the last tick; 0 for a sleep */
    bool from_clock;  /* so a later tick may be reckoned from it */
    bool from_waking; /* each period begins when the thread wakes */
    unsigned missed;  /* ticks that passed while the thread was at work */
};
/* For a timeout that ran its course, until `now`. */
struct bf_tick bf_ticks_classify(struct bf_ticks *ticks, const struct bf_clock_readings *readings,
                                 const struct bf_timeout *timeout, int64_t now);
