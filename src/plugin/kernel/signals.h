/* signals.h: signals, and the sleeps that only they can cut short, in board time. */
#pragma once

#include "plugin/kernel/host_call.h"

/* Once in each process, before QEMU sets its handlers. */
bool bf_signals_start(void);
/* The thread has sent a signal to `pid`, as kill takes it. */
void bf_signals_note_sent(struct bf_task *task, pid_t pid);

/* Of kill, tkill and tgkill. */
long bf_kill_call(struct bf_host_call *call);
long bf_sigsuspend_call(struct bf_host_call *call);
long bf_sigtimedwait_call(struct bf_host_call *call);
/* Of nanosleep and clock_nanosleep. */
long bf_sleep_call(struct bf_host_call *call);
