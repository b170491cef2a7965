/* spins.h: a thread that spins on a word of memory is waiting, and what it executes meanwhile is not counted.
 *
 * A spin is a short loop that reads one or two words which do not change, stores nothing, and computes next to nothing.
 * It ends when another thread stores to one of them. */
#pragma once

#include "plugin/sharing/sharer.h"

/* The thread has accessed only its `recent` addresses for a while, the last time in `block`. */
void bf_spin_suspect(struct bf_sharer *sharer, uint32_t block);
/* For each block, while the state is not BF_SPIN_NONE. True if it is part of the wait, and so must not be counted. */
bool bf_spin_enter(struct bf_sharer *sharer, struct bf_live_block *block);
/* For each access that the filters let through. Returns whether the line has a word that threads wait on. */
bool bf_spin_access(struct bf_sharer *sharer, const struct bf_shared_access *access);
/* Ends any spin. One that gave up counts as work, unless the thread goes on to wait in the kernel (`waits`), and either
 * does so on the same `address` or has been seen to wait in that loop before. */
void bf_spin_conclude(struct bf_sharer *sharer, bool waits, uint64_t address);
/* From now on, the log is told how long each thread holds the mutex. Returns how long all have since the last call. */
int64_t bf_spin_watch_mutex(struct bf_task *task, uint64_t address, uint32_t number);
/* The thread has just cleared the word at `address`, at which others may look without waiting. */
void bf_spin_leave_word(struct bf_task *task, uint64_t address);
