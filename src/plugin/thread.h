/* thread.h: one running thread: its exact counts, and when it is sampled. Only that thread may use it. */
#pragma once

#include "plugin/sampling/observer.h"

enum { BF_BATCH_LINES = 512 };

struct bf_live_thread {
    /* What every block or access needs comes first. */
    uint64_t instructions;   /* up to the end of the running block */
    uint64_t observe_from;   /* where the next stretch begins */
    uint64_t **executions;   /* by block index; NULL until the block first runs */
    uint32_t block_capacity; /* of `executions` */
    uint32_t batched;        /* how much of `batch` is filled */
    bool detailed;           /* in a window, or just before one: each access is observed as it comes */
    uint64_t batch[BF_BATCH_LINES];

    uint64_t last_line; /* before those of the batch */
    struct bf_reuse lines;
    bool observing, in_window;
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

void bf_live_thread_drain(struct bf_live_thread *thread);
/* The line of the latest access. */
uint64_t bf_live_thread_last_line(const struct bf_live_thread *thread);
/* An access while `detailed`. */
void bf_live_thread_observe(struct bf_live_thread *thread, const struct bf_touch *touch);

/* An access while not `detailed`. */
static inline void bf_live_thread_touch(struct bf_live_thread *thread, uint64_t address)
{
    thread->batch[thread->batched++] = address / BF_LINE_BYTES;
    if (G_UNLIKELY(thread->batched == BF_BATCH_LINES))
        bf_live_thread_drain(thread);
}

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
