/* accounts.h: turns each system call into the kernel's operations, and into requests to storage and the network. */
#pragma once

#include "plugin/board/task.h"
#include "plugin/syscalls.h"

/* Charges what the arguments tell, so that whoever the call wakes comes after that work. */
void bf_accounts_enter(struct bf_task *task, const struct bf_system_call *call);
/* Charges what only the result tells, and waits for the devices. */
void bf_accounts_leave(struct bf_task *task, const struct bf_system_call *call, int64_t result);
/* For a call that makes a process. */
void bf_accounts_fork(struct bf_task *task, const struct bf_system_call *call);
