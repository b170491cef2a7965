/* thread.h: one running thread: its exact counts, and when it is sampled. Only that thread may use it. */
#pragma once

#include "plugin/sampling/observer.h"

/* GCC does not lay code out by G_LIKELY once it has inlined it, and a taken branch is much of a callback's cost. */
#define BF_USUALLY(condition) __builtin_expect(condition, 1)

enum { BF_BATCH_LINES = 512, BF_FILTER_LINES = 2048 };

struct bf_live_thread {
    /* What every block or access needs comes first. */
    uint64_t instructions;   /* up to the end of the running block */
    uint64_t observe_from;   /* where the next warm-up begins */
    uint64_t **executions;   /* by block index; NULL until the block first runs */
    uint32_t block_capacity; /* of `executions` */
    uint32_t batched;        /* how much of `batch` is filled */
    bool detailed;           /* in a window, or just before one: each access is observed as it comes */
    /* Outside `detailed`, lines gather in a batch for `lines`. The filter, direct-mapped, holds the batch's lines,
     * so most accesses end at one comparison. While `detailed` it is empty. */
    uint32_t filter[BF_FILTER_LINES];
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
    struct bf_strand *strand;
    uint64_t tick_from; /* where the strand is next told that the thread is computing */

    /* Between regions, the first four fields change places with these, and every block counts in `unmeasured`. */
    bool paused;
    struct bf_counting {
        uint64_t instructions, observe_from, **executions;
        uint32_t block_capacity;
    } set_aside;
    uint64_t unmeasured;
};

/* Adds a thread to `process`. Without `large_table` it remembers fewer lines. The first of a run has seed 0. */
void bf_live_thread_init(struct bf_live_thread *thread, struct bf_arena *arena, struct bf_process_record *process,
                         uint64_t seed, bool large_table);
void bf_live_thread_clear(struct bf_live_thread *thread);
/* In the child of a fork: starts a new record, but stays as warm as the parent was. */
void bf_live_thread_restart(struct bf_live_thread *thread, struct bf_process_record *process, uint64_t seed);
/* From the one to the other nothing is counted or sampled, though the caches follow what it touches. Each does nothing
 * if the thread is so already. */
void bf_live_thread_pause(struct bf_live_thread *thread);
void bf_live_thread_resume(struct bf_live_thread *thread);
/* Stores what it still holds, because it may be about to end. */
void bf_live_thread_flush(struct bf_live_thread *thread);

void bf_live_thread_drain(struct bf_live_thread *thread);
/* The line that the thread has most lately moved on to. */
uint64_t bf_live_thread_last_line(const struct bf_live_thread *thread);
/* An access while `detailed`. */
void bf_live_thread_observe(struct bf_live_thread *thread, const struct bf_touch *touch);

/* Whether an access needs no more attention. */
static inline bool bf_live_thread_has_touched(const struct bf_live_thread *thread, uint64_t address)
{
    uint32_t line = (uint32_t)(address / BF_LINE_BYTES);
    return thread->filter[line % BF_FILTER_LINES] == line;
}

/* An access while not `detailed`. */
static inline void bf_live_thread_touch(struct bf_live_thread *thread, uint64_t address)
{
    uint64_t line = address / BF_LINE_BYTES;
    thread->filter[line % BF_FILTER_LINES] = (uint32_t)line;
    thread->batch[thread->batched++] = line;
    if (G_UNLIKELY(thread->batched == BF_BATCH_LINES))
        bf_live_thread_drain(thread);
}

void bf_live_thread_enter(struct bf_live_thread *thread, struct bf_live_block *block);

/* Counts a block if nothing else is due. If it returns false, call bf_live_thread_enter. */
static inline bool bf_live_thread_enter_quickly(struct bf_live_thread *thread, bf_block_handle block)
{
    uint64_t instructions = thread->instructions;
    size_t index = block >> BF_HANDLE_INSTRUCTION_BITS;
    if (!BF_USUALLY(instructions < thread->observe_from) || !BF_USUALLY(index < thread->block_capacity))
        return false;
    uint64_t *executions = thread->executions[index];
    if (!BF_USUALLY(executions != NULL))
        return false;
    thread->instructions = instructions + block % (1 << BF_HANDLE_INSTRUCTION_BITS);
    ++*executions;
    return true;
}
