/* scheduling.h: a program's requests for CPUs and priorities are met by the board, and never reach the host. */
#pragma once

#include "plugin/board/task.h"

/* False if the call is of another kind, or is about a thread that is not on the board. An error is negative. */
bool bf_scheduling_call(struct bf_task *task, long number, const long *arguments, long *result);
/* Once, in each process. */
void bf_scheduling_start(void);
