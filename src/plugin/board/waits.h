/* waits.h: a call that would block waits in board time, and the log is told what ended the wait. */
#pragma once

#include "plugin/board/task.h"

#include <signal.h>

struct bf_wait {
    /* Tries the call without blocking, and returns whether it is over. NULL for a sleep. */
    bool (*attempt)(struct bf_wait *wait);
    int64_t deadline; /* or BF_NEVER */
    bool is_absolute; /* as the program gave it */
    bool is_yield;    /* the thread only wants others to get on */
    uint64_t interests;
    bool may_be_outside, is_unsure, is_for_input;
    struct bf_lookout lookout;
    const sigset_t *mask; /* of signals, for as long as it lasts; or NULL */

    /* An attempt may set these. */
    struct bf_moment cause; /* where it knows better than the last event */
    bool is_for_lock;       /* which is a resource, so that the order of its holders is not kept */
};

enum bf_wait_end {
    BF_WAIT_OVER,
    BF_WAIT_TIMED_OUT,
    BF_WAIT_INTERRUPTED,
    BF_WAIT_RELEASED /* the board has let the thread go, so the host must do the call */
};

enum bf_wait_end bf_task_wait(struct bf_task *task, struct bf_wait *wait);
/* Leaves its CPU until a device is done. No signal ends that, and the log is not told: the model works it out anew. */
void bf_task_await_device(struct bf_task *task, int64_t until);
/* The thread has done something that may end the waits for `events`, and those of process `pid`. */
void bf_task_announce(struct bf_task *task, uint64_t events, pid_t pid);
void bf_task_announce_to_thread(struct bf_task *task, pid_t tid);
/* It has taken a tick of a repeating timer, for which it may not have had to wait. */
void bf_task_take_tick(struct bf_task *task, int64_t deadline);
