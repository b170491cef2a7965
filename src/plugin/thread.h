/* thread.h: one running thread: its exact counts, and when it is sampled. Only that thread may use it. */
#pragma once

#include "plugin/sampling/observer.h"

struct bf_live_thread {
    /* What every block or access needs comes first. */
    uint64_t instructions;   /* up to the end of the running block */
    uint64_t observe_from;   /* where the next stretch begins */
    uint64_t **executions;   /* by block index; NULL until the block first runs */
    uint32_t block_capacity; /* of `executions` */
    bool observing, in_window;
    uint64_t last_address;
    struct bf_reuse lines;

    struct bf_arena *arena;
    struct bf_thread_record *record;
    struct bf_counts_record *counts;
    unsigned counts_used;
    struct bf_observer *observer;
    uint64_t seed;
    unsigned level;
    uint64_t due, window_position; /* of the window that is open or next */
    uint64_t reported;             /* instructions added to the run's total */
    GPtrArray *windows, *spare_windows;
};

/* Adds a thread to `process`. One that is not `roomy` remembers fewer lines. The first of a run has seed 0. */
struct bf_live_thread *bf_live_thread_new(struct bf_arena *arena, struct bf_process_record *process, uint64_t seed,
                                          bool roomy);
void bf_live_thread_free(struct bf_live_thread *thread);
/* In the child of a fork: starts a new record, but stays as warm as the parent was. */
void bf_live_thread_restart(struct bf_live_thread *thread, struct bf_process_record *process, uint64_t seed);
/* Stores what it still holds, because it may be about to end. */
void bf_live_thread_flush(struct bf_live_thread *thread);

void bf_live_thread_enter_slowly(struct bf_live_thread *thread, struct bf_live_block *block);

static inline void bf_live_thread_enter(struct bf_live_thread *thread, struct bf_live_block *block)
{
    if (G_UNLIKELY(thread->instructions >= thread->observe_from || block->index >= thread->block_capacity ||
                   !thread->executions[block->index])) {
        bf_live_thread_enter_slowly(thread, block);
        return;
    }
    ++*thread->executions[block->index];
    thread->instructions += block->instructions;
}
