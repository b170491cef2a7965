#include "record/guard.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

sigset_t bf_guard_signals(void)
{
    static const int requests_to_stop[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < G_N_ELEMENTS(requests_to_stop); i++) {
        struct sigaction action;
        sigaction(requests_to_stop[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&signals, requests_to_stop[i]);
    }
    return signals;
}

void bf_guard_pass_on(const siginfo_t *signal, pid_t pid)
{
    /* The terminal sends its keys to the whole foreground group. */
    bool from_keyboard = signal->si_code == SI_KERNEL && signal->si_signo != SIGHUP;
    if (!from_keyboard)
        kill(pid, signal->si_signo);
}

static G_NORETURN void stand_guard(pid_t worker, const sigset_t *awaited, const sigset_t *old_mask)
{
    int status = 0;
    while (waitpid(worker, &status, WNOHANG) == 0) {
        siginfo_t signal;
        if (sigwaitinfo(awaited, &signal) > 0 && signal.si_signo != SIGCHLD)
            bf_guard_pass_on(&signal, worker);
    }
    if (!WIFSIGNALED(status))
        _exit(WEXITSTATUS(status));
    prctl(PR_SET_DUMPABLE, 0); /* a second core dump would replace the worker's */
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_SETMASK, old_mask, NULL);
    raise(WTERMSIG(status));
    _exit(128 + WTERMSIG(status));
}

void bf_guard_begin(void)
{
    sigset_t awaited = bf_guard_signals(), old_mask;
    sigprocmask(SIG_BLOCK, &awaited, &old_mask);
    /* While SIGCHLD is ignored, the kernel discards a child's status. */
    sighandler_t old_child_handler = signal(SIGCHLD, SIG_DFL);
    pid_t guard = getpid(), worker = fork();
    if (worker > 0)
        stand_guard(worker, &awaited, &old_mask);
    /* If the fork failed, so will that of the command, with a message. */
    if (worker == 0 && prctl(PR_SET_PDEATHSIG, BF_SIGNAL_ABANDONED) == 0 && getppid() != guard)
        _exit(2);
    signal(SIGCHLD, old_child_handler);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
}
