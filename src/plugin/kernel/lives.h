/* lives.h: how threads and processes come onto the board, and leave it. */
#pragma once

#include "plugin/kernel/host_call.h"

/* What a parent hands to its child. */
struct bf_birth {
    struct bf_actor *actor; /* NULL if the child runs freely */
    struct bf_moment moment;
};

/* By the parent, before the child exists. */
struct bf_birth bf_life_conceive(struct bf_task *parent);
/* By the parent afterwards. `pid` and `tid` are the child's, or 0 if there is none. */
void bf_life_announce(struct bf_task *parent, const struct bf_birth *birth, pid_t pid, pid_t tid);
/* By the child of a fork, at once. Returns its actor, or NULL if that has gone with its parent. */
struct bf_actor *bf_life_claim(struct bf_live_process *parent, const struct bf_birth *birth);
/* For a process's first thread, whose actor boardfit or the program before an exec has left for it. */
struct bf_birth bf_life_inherit(struct bf_live_process *process);
/* Once the task's thread has its record. */
void bf_life_begin(struct bf_task *task, const struct bf_birth *birth);

/* The thread is about to end, or to execute a traced program, which may yet fail. */
void bf_life_wind_up(struct bf_task *task);
void bf_life_before_exec(struct bf_task *task);
/* Of a program that is not traced. */
long bf_exec_call(struct bf_host_call *call);
/* Each gives up the turn for good. */
void bf_life_end_thread(struct bf_task *task);
void bf_life_end_process(struct bf_task *task);
