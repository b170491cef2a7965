#include "plugin/kernel/signals.h"

#include "plugin/log/hub.h"
#include "plugin/workarounds/imports.h"

#include <errno.h>
#include <sys/syscall.h>

static struct sigaction of_qemu[_NSIG];

static void on_signal(int number, siginfo_t *info, void *context)
{
    struct bf_task *task = bf_own_task;
    const int cause = errno;
    /* A fault never comes while a thread waits, but the same signal from `kill` may. */
    const bool is_fault = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
    if (task && task->actor && !is_fault) {
        task->signal_restarts = of_qemu[number].sa_flags & SA_RESTART;
        task->signals++;
        bf_turns_poke(bf_task_turns(task), task->actor);
        task->actor->bell++;
    }
    errno = cause;
    of_qemu[number].sa_sigaction(number, info, context);
}

static int own_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!action || number <= 0 || number >= _NSIG || !(action->sa_flags & SA_SIGINFO) ||
        action->sa_handler == SIG_IGN || action->sa_handler == SIG_DFL)
        return sigaction(number, action, old);
    struct sigaction own = of_qemu[number] = *action;
    own.sa_sigaction = on_signal;
    return sigaction(number, &own, old);
}

/* This is how QEMU pauses, with all signals blocked. */
static int own_sigsuspend(const sigset_t *mask)
{
    struct bf_task *task = bf_own_task;
    if (!bf_task_is_on_board(task))
        return sigsuspend(mask);
    bf_task_leave_host(task);
    task->signals_at_call = task->signals;
    if (bf_task_wait(task, &(struct bf_wait){.deadline = BF_NEVER, .mask = mask}) == BF_WAIT_RELEASED &&
        task->signals == task->signals_at_call)
        return sigsuspend(mask);
    errno = EINTR;
    return -1;
}

bool bf_signals_start(void)
{
    BF_REPLACE_IMPORT(sigsuspend, own_sigsuspend);
    return BF_REPLACE_IMPORT(sigaction, own_sigaction);
}

void bf_signals_note_sent(struct bf_task *task, pid_t pid)
{
    bf_log_signal(&task->log);
    bf_task_announce(task, 0, pid > 0 ? pid : BF_EVERY_PROCESS);
}

long bf_kill_call(struct bf_host_call *call)
{
    struct bf_task *task = call->task;
    const long *a = call->arguments;
    if (!task->actor || (call->number == SYS_tgkill ? a[2] : a[1]) == 0)
        return bf_host_call_make(call);
    bf_task_attend(task, BF_BETWEEN_BLOCKS, BF_LEAST_SLACK);
    /* Whoever has the lock now must not be stopped with it. */
    bf_hub_lock(bf_task_hub(task));
    bf_hub_unlock(bf_task_hub(task));
    long result = bf_host_call_make(call);
    if (result != 0 || !task->actor)
        return result;
    if (call->number == SYS_kill)
        bf_signals_note_sent(task, (pid_t)a[0]);
    else
        bf_task_announce_to_thread(task, (pid_t)a[call->number == SYS_tgkill]);
    return 0;
}

long bf_sigsuspend_call(struct bf_host_call *call)
{
    sigset_t mask;
    if (!call->task->actor)
        return bf_host_call_make(call);
    call->wait.mask = bf_signal_mask_of((void *)call->arguments[0], &mask);
    return bf_host_call_wait(call, 0, BF_INTERRUPTS);
}

static bool take_signal(struct bf_wait *wait)
{
    struct bf_host_call *call = (struct bf_host_call *)wait;
    const long *a = call->arguments;
    call->result = bf_host_call_try(call, (long[]){a[0], a[1], (long)&(struct timespec){0}, a[3], 0, 0});
    return call->result != -EAGAIN;
}

long bf_sigtimedwait_call(struct bf_host_call *call)
{
    if (!call->task->actor || !bf_host_call_set_timeout(call, (struct timespec *)call->arguments[2]))
        return bf_host_call_make(call);
    call->wait.attempt = take_signal;
    call->wait.lookout.is_blind = true;
    return bf_host_call_wait(call, -EAGAIN, BF_INTERRUPTS);
}

long bf_sleep_call(struct bf_host_call *call)
{
    const bool has_clock = call->number == SYS_clock_nanosleep;
    const long *a = call->arguments;
    const clockid_t clock = has_clock ? (clockid_t)a[0] : CLOCK_MONOTONIC;
    const bool is_absolute = has_clock && (a[1] & TIMER_ABSTIME);
    struct timespec *time = (struct timespec *)a[has_clock ? 2 : 0];
    if (!call->task->actor && is_absolute)
        bf_deadline_to_host(call->task, clock, time);
    if (!call->task->actor || !time || !bf_clock_tells_time(clock) ||
        !(is_absolute ? bf_host_call_set_deadline(call, clock, time) : bf_host_call_set_timeout(call, time)))
        return bf_host_call_make(call);
    if (!is_absolute && !time->tv_sec && !time->tv_nsec)
        call->wait.deadline++;
    long result = bf_host_call_wait(call, 0, BF_INTERRUPTS);
    if (result == -EINTR && !is_absolute)
        bf_host_call_get_time_left(call, (struct timespec *)a[has_clock ? 3 : 1]);
    return result;
}
