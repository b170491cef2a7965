#include "plugin/timeline/pacing.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000000 };
/* A reading is part of the sleep's own arithmetic if it is this few instructions before. */
enum { FRESH_INSTRUCTIONS = 50000, LEAST_CYCLE_INSTRUCTIONS = 2 * FRESH_INSTRUCTIONS };
/* Clocks of different kinds are further apart than this, and no one's sleep is as long. */
static const int64_t longest_step = 30LL * 24 * 3600 * 1000 * MILLISECOND;

void bf_pacer_restart(struct bf_pacer *pacer)
{
    for (int i = 0; i < BF_READINGS; i++)
        pacer->readings[i].position = 0;
}

uint64_t bf_pacer_read_clock(struct bf_pacer *pacer, int64_t time, uint64_t position)
{
    uint64_t work = position - pacer->readings[0].position;
    memmove(pacer->readings + 1, pacer->readings, sizeof pacer->readings - sizeof *pacer->readings);
    pacer->readings[0] = (struct bf_reading){time, position};
    pacer->read_since_sleep = true;
    if (work < LEAST_CYCLE_INSTRUCTIONS)
        return 0;
    bool is_cycle = !pacer->slept_since_work && work < pacer->work * 5 / 4 && pacer->work < work * 5 / 4;
    pacer->work = work;
    pacer->slept_since_work = false;
    return is_cycle ? work : 0;
}

static bool is_step(int64_t time)
{
    return time > 0 && time < longest_step;
}

/* As people write times, give or take rounding. A measured time is so by chance once in 20,000. */
static bool is_round(int64_t time)
{
    return is_step(time) && (time + 2) % (100 * MICROSECOND) <= 4;
}

static bool is_fresh(const struct bf_pacer *pacer, uint64_t position)
{
    return pacer->read_since_sleep && position - pacer->readings[0].position <= FRESH_INSTRUCTIONS;
}

/* A loop that has fallen behind may skip its sleeps, and so step by several periods. */
static bool keeps_step(const struct bf_pacer *pacer, int64_t step, int64_t length)
{
    int64_t jitter = length % MILLISECOND == 0 ? 3 * MILLISECOND / 2 : 300 * MICROSECOND;
    jitter = MIN(MAX(jitter, step / 50), step / 4);
    if (!is_step(step))
        return false;
    return llabs(step - pacer->step) <= jitter ||
           (pacer->period > 0 && step > pacer->period / 2 && (step + jitter) % pacer->period <= 2 * jitter);
}

static struct bf_intent remember(struct bf_pacer *pacer, int64_t deadline, int64_t length, struct bf_intent intent)
{
    pacer->step = pacer->deadline ? deadline - pacer->deadline : 0;
    pacer->deadline = deadline;
    pacer->length = length;
    if (!intent.period || !pacer->period || intent.period < pacer->period * 3 / 2)
        pacer->period = intent.anchored ? 0 : intent.period;
    pacer->read_since_sleep = false;
    intent.may_start_period = !intent.period;
    return intent;
}

/* For a length that may have been worked out from the clock. */
static struct bf_intent interpret(struct bf_pacer *pacer, int64_t deadline, int64_t length)
{
    int64_t step = deadline - pacer->deadline;
    bool is_fixed = llabs(length - pacer->length) <= 2 && !(pacer->period && length % MILLISECOND == 0);
    if (!is_fixed && pacer->deadline && keeps_step(pacer, step, length))
        return remember(pacer, deadline, length, (struct bf_intent){.period = step});
    return remember(pacer, deadline, length, (struct bf_intent){.sleep = MAX(length, 0)});
}

struct bf_intent bf_pacer_sleep_for(struct bf_pacer *pacer, int64_t length, uint64_t position)
{
    pacer->slept_since_work = true;
    if (!is_fresh(pacer, position))
        return (struct bf_intent){.sleep = length};
    return interpret(pacer, pacer->readings[0].time + length, length);
}

struct bf_intent bf_pacer_sleep_until(struct bf_pacer *pacer, int64_t deadline, int64_t now, uint64_t position)
{
    int64_t step = pacer->deadline ? deadline - pacer->deadline : 0;
    bool fresh = is_fresh(pacer, position) && llabs(now - pacer->readings[0].time) < longest_step;
    int64_t length = deadline - (fresh ? pacer->readings[0].time : now);
    pacer->slept_since_work |= step != 0 && (!fresh || length != 0);
    if (is_step(step) && (!pacer->read_since_sleep || is_round(step) || llabs(step - pacer->step) <= 2))
        return remember(pacer, deadline, length, (struct bf_intent){.period = step});
    if (fresh && is_round(length))
        return remember(pacer, deadline, length, (struct bf_intent){.sleep = length});
    for (int i = 0; i < BF_READINGS; i++) {
        const struct bf_reading *reading = &pacer->readings[i];
        if (reading->time > pacer->deadline && is_round(deadline - reading->time))
            return remember(pacer, deadline, length,
                            (struct bf_intent){.period = deadline - reading->time,
                                               .anchored = true,
                                               .anchor_position = reading->position});
    }
    return interpret(pacer, deadline, length);
}
