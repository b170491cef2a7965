/* replay.h: a trace made ready for one kind of target, and its user-mode cycles on any core of that kind. */
#pragma once

#include "model/memory_system.h"
#include "model/model.h"

struct bf_replay;

/* Borrows the profile, which has a trace with at least one window. */
struct bf_replay *bf_replay_new(const struct bf_profile *profile, enum bf_isa userland, unsigned features);
void bf_replay_free(struct bf_replay *replay); /* accepts NULL */

/* From the exact block counts. */
struct bf_replay_totals {
    double instructions;     /* that the target would execute */
    double divisions;        /* of integers */
    double translated_share; /* of the micro-ops: from another instruction set */
    double doubtful_share;   /* not decoded, or with no like-for-like form on the target */
};
struct bf_replay_totals bf_replay_totals(const struct bf_replay *replay);

struct bf_replay_time {
    double cycles[BF_CAUSE_COUNT];
    double total_cycles;
    double dram_bytes;
    double sampling_error; /* the standard error of total_cycles, as a share of it */
};
/* Fills `thread_cycles`, one for each thread, unless it is NULL. */
struct bf_replay_time bf_replay_run(struct bf_replay *replay, const struct bf_cluster *cluster,
                                    const struct bf_memory_system *memory, double *thread_cycles);
/* Cycles for each of the trace's blocks, from all windows. Free it with g_free. */
double *bf_replay_block_cycles(struct bf_replay *replay, const struct bf_cluster *cluster,
                               const struct bf_memory_system *memory);
