/* pipes.h: when an execution pipe is free. Inline, because the pipeline asks for every operation. */
#pragma once

#include "model/cpu/core_model.h"

#include <glib.h>

enum { BF_CALENDAR_CYCLES = 4096 };

/* Starts as zeros. */
struct bf_pipes {
    /* In order: the cycle from which each pipe is free. */
    int32_t free_from[BF_MAX_PIPES];
    /* Out of order: a later operation can fill an earlier gap, so each cycle has its busy pipes in the low 16 bits,
     * and above them a tag, cycle / BF_CALENDAR_CYCLES, by which a stale entry is known. */
    uint32_t calendar[BF_CALENDAR_CYCLES];
    int32_t full_until[BF_OP_COUNT]; /* no pipe for this operation has a gap before, which spares a search */
    /* Out of order: when each entry of each issue queue is free, and which to try next. */
    int32_t queued_until[BF_OP_COUNT][BF_MAX_QUEUE];
    uint8_t next_entry[BF_OP_COUNT];
};

static inline int bf_pipes_soonest(const struct bf_pipes *pipes, unsigned mask)
{
    int best = __builtin_ctz(mask);
    for (mask &= mask - 1; mask; mask &= mask - 1)
        if (pipes->free_from[__builtin_ctz(mask)] <= pipes->free_from[best])
            best = __builtin_ctz(mask);
    return best;
}

static inline int32_t bf_pipes_all_free(const struct bf_pipes *pipes, unsigned mask)
{
    int32_t cycle = 0;
    for (; mask; mask &= mask - 1)
        cycle = MAX(cycle, pipes->free_from[__builtin_ctz(mask)]);
    return cycle;
}

static inline void bf_pipes_hold_until(struct bf_pipes *pipes, unsigned mask, int32_t cycle)
{
    for (; mask; mask &= mask - 1)
        pipes->free_from[__builtin_ctz(mask)] = cycle;
}

static inline uint32_t bf_pipes_calendar_entry(const struct bf_pipes *pipes, uint32_t cycle)
{
    uint32_t entry = pipes->calendar[cycle % BF_CALENDAR_CYCLES], tag = cycle / BF_CALENDAR_CYCLES << 16;
    return (entry & 0xffff0000) == tag ? entry : tag;
}

/* Books the first cycle from `cycle` on at which one of `*mask` is free, and narrows `*mask` to that pipe. */
static inline int32_t bf_pipes_book(struct bf_pipes *pipes, unsigned *mask, int32_t cycle)
{
    uint32_t entry = bf_pipes_calendar_entry(pipes, cycle);
    while (!(*mask & ~entry))
        entry = bf_pipes_calendar_entry(pipes, ++cycle);
    *mask &= ~entry;
    *mask &= -*mask;
    pipes->calendar[(uint32_t)cycle % BF_CALENDAR_CYCLES] = entry | *mask;
    return cycle;
}

/* An entry of the operation's queue that is free at `cycle`, else the one that is free soonest. */
static inline int32_t *bf_pipes_queue_entry(struct bf_pipes *pipes, const struct bf_op_model *kind, int32_t cycle)
{
    int32_t *entries = pipes->queued_until[kind->queue];
    unsigned at = pipes->next_entry[kind->queue], best = at;
    for (unsigned tried = 1; entries[best] > cycle && tried < kind->queue_entries; tried++) {
        at = at + 1 < kind->queue_entries ? at + 1 : 0;
        best = entries[at] < entries[best] ? at : best;
    }
    pipes->next_entry[kind->queue] = best + 1 < kind->queue_entries ? best + 1 : 0;
    return &entries[best];
}
