#include "plugin/kernel/host_call.h"

#include "plugin/log/hub.h"

#include <errno.h>
#include <unistd.h>

long bf_host_call_make(struct bf_host_call *call)
{
    const long *a = call->arguments;
    bf_task_enter_host(call->task);
    long result = call->original(call->pending, call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
    result = result < 0 ? -errno : result;
    bf_task_leave_host(call->task);
    return result;
}

long bf_host_call_try(const struct bf_host_call *call, const long *arguments)
{
    const long *a = arguments;
    long result = syscall(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
    return result < 0 ? -errno : result;
}

long bf_host_call_interrupted(const struct bf_host_call *call, enum bf_interruption interruption)
{
    return interruption == BF_MAY_RESTART && call->task->signal_restarts ? -BF_QEMU_RESTART : -EINTR;
}

long bf_host_call_wait(struct bf_host_call *call, long on_timeout, enum bf_interruption interruption)
{
    switch (bf_task_wait(call->task, &call->wait)) {
    case BF_WAIT_OVER:
        return call->result;
    case BF_WAIT_TIMED_OUT:
        return on_timeout;
    case BF_WAIT_INTERRUPTED:
        return bf_host_call_interrupted(call, interruption);
    default:
        /* QEMU makes the call again, and finds the thread free. */
        return -BF_QEMU_RESTART;
    }
}

const sigset_t *bf_signal_mask_of(const void *mask, sigset_t *whole)
{
    sigemptyset(whole);
    return mask ? memcpy(whole, mask, _NSIG / 8) : NULL;
}

int64_t bf_nanoseconds_of(const struct timespec *time)
{
    /* Past the year 2100, which serves as "for ever" and leaves room to add to it. */
    const int64_t most_seconds = 4200000000;
    return MIN(time->tv_sec, most_seconds) * 1000000000 + time->tv_nsec;
}

bool bf_clock_tells_time(clockid_t clock)
{
    return clock >= 0 && clock < BF_CLOCKS && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID &&
           clock != CLOCK_BOOTTIME_ALARM + 1;
}

bool bf_timespec_is_valid(const struct timespec *time)
{
    return time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < 1000000000;
}

bool bf_host_call_set_timeout(struct bf_host_call *call, const struct timespec *timeout)
{
    call->wait.deadline = timeout ? MIN(bf_task_settle(call->task) + bf_nanoseconds_of(timeout), BF_NEVER) : BF_NEVER;
    return !timeout || bf_timespec_is_valid(timeout);
}

bool bf_host_call_set_deadline(struct bf_host_call *call, clockid_t clock, const struct timespec *deadline)
{
    call->wait.is_absolute = true;
    call->wait.deadline = deadline ? bf_nanoseconds_of(deadline) - bf_task_turns(call->task)->epochs[clock] : BF_NEVER;
    return !deadline || bf_timespec_is_valid(deadline);
}

void bf_host_call_get_time_left(const struct bf_host_call *call, struct timespec *left)
{
    if (left)
        *left = bf_timespec_of(MAX(call->wait.deadline - bf_task_time(call->task), 0));
}

void bf_deadline_to_host(const struct bf_task *task, clockid_t clock, struct timespec *deadline)
{
    int64_t lead = bf_host_time() - bf_task_turns(task)->epochs[CLOCK_MONOTONIC] - bf_task_time(task);
    if (deadline && bf_timespec_is_valid(deadline) && bf_clock_tells_time(clock) &&
        (deadline->tv_sec || deadline->tv_nsec))
        *deadline = bf_timespec_of(MAX(bf_nanoseconds_of(deadline) + lead, 1));
}
