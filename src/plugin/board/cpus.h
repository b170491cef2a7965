/* cpus.h: which of the board's CPUs each ready thread has. All but the first need the hub's lock. */
#pragma once

#include "plugin/board/actors.h"

/* Its index in the hardware, where 0 is the fastest. */
unsigned bf_cpus_cluster(const struct bf_hardware *hardware, int cpu);
/* The actor takes the fastest CPU that it may, or that of one who must give way, or joins the queue. */
void bf_cpus_take(struct bf_live_board *board, struct bf_actor *actor);
/* It leaves its CPU to the queue or to a thread on a slower one, or leaves the queue. */
void bf_cpus_leave(struct bf_live_board *board, struct bf_actor *actor);
/* It goes to the back of the queue, if someone there has a claim to its CPU. */
void bf_cpus_share(struct bf_live_board *board, struct bf_actor *actor);
/* The same, however briefly it has had the CPU. */
void bf_cpus_yield(struct bf_live_board *board, struct bf_actor *actor);
/* When that may next be so. */
int64_t bf_cpus_slice_end(const struct bf_turns *turns, const struct bf_actor *actor);
