/* guard.h: lets boardfit clear up even after SIGKILL, which no process can catch. */
#pragma once

#include <signal.h>

/* What the working process gets when its guard has died. */
#define BF_SIGNAL_ABANDONED SIGRTMAX

/* Forks, and returns in the child, which does the work. The process that the user started stays as its guard: it
 * passes on requests to stop, and ends as the child does. Call it before any thread starts. */
void bf_guard_begin(void);

/* SIGCHLD, and the requests to stop that are not ignored. */
sigset_t bf_guard_signals(void);
/* Sends `signal` on to `pid`, unless that has had it already. */
void bf_guard_pass_on(const siginfo_t *signal, pid_t pid);
