/* scheduler.h: plays logs on a machine. See docs/internals/model.md. */
#pragma once

#include "model/sched/schedule.h"

/* For weighing a log's work against its waits in a way that is the same on every board. */
#define BF_NOMINAL_INSTRUCTIONS_PER_SECOND 1e9

/* Always ends, even if a damaged log has a cycle. */
struct bf_schedule bf_schedule_of(const struct bf_trace *trace, const struct bf_topology *machine,
                                  const struct bf_prices *prices);

/* All start at once, and play for up to `most_events`. Fills in a schedule for each: that of its first run, in which
 * idle means that it does no work. Of a run that has not ended, the turns that it has yet to reach are zeros. */
void bf_schedules_of(const struct bf_player *players, unsigned count, const struct bf_topology *machine,
                     uint64_t most_events, struct bf_schedule *schedules);
void bf_schedule_clear(struct bf_schedule *schedule);
