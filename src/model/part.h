/* part.h: one program's log, priced for a board and played there alone: its part in a plan. */
#pragma once

#include "model/sched/scheduler.h"

/* It points to itself, so it must stay where it is. */
struct bf_part {
    struct bf_board board; /* that the platform's target points into */
    struct bf_platform platform;
    const struct bf_trace *trace; /* for totals, a made-up log that has their work, threads and waiting */
    const struct bf_topology *machine;
    const struct bf_prices *prices;
    const struct bf_schedule *schedule;
    void *owner; /* of those four */
    GDestroyNotify free_owner;
    struct bf_io_prices io[BF_GRADE_COUNT];
    /* What a made-up log's first stretch asks of devices of each grade, since totals leave that in doubt; else NULL. */
    const struct bf_stretch *device_totals;
};

static inline void bf_part_free(struct bf_part *part)
{
    if (part && part->owner)
        part->free_owner(part->owner);
    g_free(part);
}
