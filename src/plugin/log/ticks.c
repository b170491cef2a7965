#include "plugin/log/ticks.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000000 };
/* A reading is part of a wait's own arithmetic if the thread has worked for no longer since. */
enum { FRESH_TIME = 100 * MICROSECOND };

void bf_clock_readings_add(struct bf_clock_readings *readings, struct bf_reading reading)
{
    memmove(readings->latest + 1, readings->latest, sizeof readings->latest - sizeof reading);
    readings->latest[0] = reading;
}

static bool is_multiple(int64_t time, int64_t of, int64_t tolerance)
{
    return time > of / 2 && (time + tolerance) % of <= 2 * tolerance;
}

/* As people write times, give or take rounding to nanoseconds or to microseconds. */
static bool is_round(int64_t time)
{
    return is_multiple(time, 100 * MICROSECOND, 2) || is_multiple(time, MILLISECOND, 11 * MICROSECOND / 10);
}

/* The thread's last reading since it woke from such a wait, or NULL. */
static const struct bf_reading *own_reading(const struct bf_ticks *ticks, const struct bf_clock_readings *readings,
                                            const struct bf_timeout *timeout)
{
    for (const struct bf_reading *reading = readings->latest; reading < readings->latest + BF_READINGS; reading++)
        if (reading->thread == timeout->thread && reading->time <= timeout->began)
            return reading->time >= ticks->woke ? reading : NULL;
    return NULL;
}

/* A reading that lies a round time before the deadline, or NULL. */
static const struct bf_reading *base_reading(const struct bf_ticks *ticks, const struct bf_clock_readings *readings,
                                             int64_t deadline)
{
    for (const struct bf_reading *reading = readings->latest; reading < readings->latest + BF_READINGS; reading++)
        if (reading->thread && reading->time >= ticks->woke && is_round(deadline - reading->time))
            return reading;
    return NULL;
}

/* A loop that has fallen behind may skip its sleeps, and so step by several periods. */
static bool keeps_step(const struct bf_ticks *ticks, int64_t step, int64_t tolerance)
{
    return llabs(step - ticks->step) <= tolerance ||
           (ticks->period > 4 * tolerance && is_multiple(step, ticks->period, tolerance * (step / ticks->period + 1)));
}

static struct bf_tick interpret(const struct bf_ticks *ticks, const struct bf_clock_readings *readings,
                                const struct bf_timeout *timeout, int64_t deadline, bool has_read)
{
    const int64_t step = ticks->deadline ? deadline - ticks->deadline : 0, length = timeout->deadline - timeout->began;
    const struct bf_tick tick = {.period = MAX(step, 0), .from_clock = true}, sleep = {.from_clock = true};
    bool in_milliseconds = !timeout->is_absolute && length % MILLISECOND == 0;
    if (timeout->repeats || !has_read)
        return tick;
    if (in_milliseconds)
        return (length != ticks->length || ticks->period) && keeps_step(ticks, step, MILLISECOND) ? tick : sleep;
    if (!timeout->is_absolute && is_round(length))
        return sleep;
    if (is_round(step))
        return tick;
    const struct bf_reading *base = base_reading(ticks, readings, deadline);
    if (!base)
        return keeps_step(ticks, step, 2 * MICROSECOND) ? tick : sleep;
    if (base->thread != timeout->thread || timeout->cpu_time - base->cpu_time < FRESH_TIME || !ticks->deadline ||
        base->time - ticks->woke > FRESH_TIME)
        return sleep;
    return (struct bf_tick){.period = deadline - base->time, .from_clock = true, .from_waking = true};
}

struct bf_tick bf_ticks_classify(struct bf_ticks *ticks, const struct bf_clock_readings *readings,
                                 const struct bf_timeout *timeout, int64_t now)
{
    const struct bf_reading *reading = own_reading(ticks, readings, timeout);
    int64_t length = timeout->deadline - timeout->began, deadline = timeout->deadline;
    if (!timeout->is_absolute) {
        if (!reading || timeout->cpu_time - reading->cpu_time > FRESH_TIME)
            return (struct bf_tick){0};
        deadline = reading->time + length;
    }
    struct bf_tick tick = interpret(ticks, readings, timeout, deadline, reading != NULL);
    int64_t period = tick.period && ticks->period ? MIN(tick.period, ticks->period) : tick.period;
    if (period && timeout->cpu_time - ticks->cpu_time > period / 2)
        tick.missed = (unsigned)((tick.period + period / 2) / period - 1 + (length < 0));
    *ticks = (struct bf_ticks){deadline,         ticks->deadline ? deadline - ticks->deadline : 0, length, period, now,
                               timeout->cpu_time};
    return tick;
}
