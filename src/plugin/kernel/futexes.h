/* futexes.h: the kernel's futexes, in board time. */
#pragma once

#include "plugin/kernel/host_call.h"

long bf_futex_call(struct bf_host_call *call);
/* For the word that is cleared as a thread ends. */
void bf_futex_wake_joiners(struct bf_task *task, const uint32_t *word);
