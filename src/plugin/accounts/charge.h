/* charge.h: the kernel's work goes to a thread's log and to its clock together, so that the two agree. */
#pragma once

#include "plugin/board/task.h"

/* For BF_KERNEL_CALL, or an operation that a stretch counts. */
void bf_charge(struct bf_task *task, enum bf_operation operation, uint64_t count);
/* By how many nanoseconds Linux lets the calling thread's timeouts run over, unless it has a real-time priority. */
int64_t bf_timer_slack(const struct bf_task *task);
/* A thread of the process has chosen its own. */
void bf_timer_slack_note_choice(void);
