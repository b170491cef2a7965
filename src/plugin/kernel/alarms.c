#include "plugin/kernel/alarms.h"

#include "plugin/kernel/host_call.h"
#include "plugin/workarounds/imports.h"

#include <errno.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

static const struct itimerspec disarmed;

/* NULL if the kernel keeps it. */
static struct bf_timer *find(enum bf_timer_kind kind, intptr_t id)
{
    struct bf_task *task = bf_own_task;
    if (task)
        bf_task_leave_host(task);
    return task && task->actor ? bf_timers_find(&task->process->timers, kind, id) : NULL;
}

static void add(enum bf_timer_kind kind, intptr_t id, clockid_t clock)
{
    if (bf_task_is_on_board(bf_own_task))
        bf_timers_add(&bf_own_task->process->timers, kind, id, clock);
}

static int64_t time_of(const struct bf_timer *timer)
{
    int64_t time = bf_task_settle(bf_own_task);
    return timer->counts_cpu_time ? bf_own_task->process->record->usage.cpu_time : time;
}

static struct itimerspec setting_of(const struct bf_timer *timer)
{
    int64_t left = timer->deadline == BF_NEVER ? 0 : MAX(timer->deadline - time_of(timer), 1000);
    return (struct itimerspec){bf_timespec_of(timer->interval), bf_timespec_of(left)};
}

static int set(struct bf_timer *timer, bool is_absolute, const struct itimerspec *new, struct itimerspec *old)
{
    struct bf_task *task = bf_own_task;
    if (!new || !bf_timespec_is_valid(&new->it_value) || !bf_timespec_is_valid(&new->it_interval)) {
        errno = new ? EINVAL : EFAULT;
        return -1;
    }
    int64_t value = bf_nanoseconds_of(&new->it_value), interval = bf_nanoseconds_of(&new->it_interval);
    if (old)
        *old = setting_of(timer);
    int64_t origin = !is_absolute             ? time_of(timer)
                     : timer->counts_cpu_time ? 0
                                              : -bf_task_turns(task)->epochs[timer->clock];
    timer->deadline = value ? MIN(origin + value, BF_NEVER - 1) : BF_NEVER;
    timer->interval = interval;
    timer->armed_at = bf_task_settle(task);
    timer->armed_busy_time = bf_task_busy_time(task);
    bf_timers_update(&task->process->timers);
    return 0;
}

static struct bf_timer *interval_timer(int which)
{
    if (which >= ITIMER_REAL && which <= ITIMER_PROF && !find(BF_TIMER_INTERVAL, which))
        add(BF_TIMER_INTERVAL, which, which == ITIMER_REAL ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID);
    return find(BF_TIMER_INTERVAL, which);
}

static int own_getitimer(int which, struct itimerval *value)
{
    const struct bf_timer *timer = interval_timer(which);
    if (!timer)
        return getitimer(which, value);
    const struct itimerspec setting = setting_of(timer);
    TIMESPEC_TO_TIMEVAL(&value->it_interval, &setting.it_interval);
    TIMESPEC_TO_TIMEVAL(&value->it_value, &setting.it_value);
    return 0;
}

static int own_setitimer(int which, const struct itimerval *new, struct itimerval *old)
{
    struct bf_timer *timer = interval_timer(which);
    struct itimerspec setting = disarmed;
    if (!timer)
        return setitimer(which, new, old);
    if (new) {
        TIMEVAL_TO_TIMESPEC(&new->it_interval, &setting.it_interval);
        TIMEVAL_TO_TIMESPEC(&new->it_value, &setting.it_value);
    }
    if (old)
        own_getitimer(which, old);
    return set(timer, false, &setting, NULL);
}

static unsigned own_alarm(unsigned seconds)
{
    struct itimerval old = {0};
    own_setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_sec = seconds}, &old);
    return old.it_value.tv_sec + (old.it_value.tv_usec >= 500000 || (!old.it_value.tv_sec && old.it_value.tv_usec));
}

static int own_timer_create(clockid_t clock, struct sigevent *event, timer_t *id)
{
    int result = timer_create(clock, event, id);
    if (result == 0)
        add(BF_TIMER_POSIX, (intptr_t)*id, clock);
    struct bf_timer *timer = result == 0 ? find(BF_TIMER_POSIX, (intptr_t)*id) : NULL;
    if (timer)
        timer->signal = !event ? SIGALRM : event->sigev_notify == SIGEV_NONE ? 0 : event->sigev_signo;
    return result;
}

static int own_timer_delete(timer_t id)
{
    if (find(BF_TIMER_POSIX, (intptr_t)id))
        bf_timers_remove(&bf_own_task->process->timers, BF_TIMER_POSIX, (intptr_t)id);
    return timer_delete(id);
}

/* For a timer that the kernel keeps, whose deadline is by the host's clocks. They all differ alike from the board's. */
static const struct itimerspec *for_host(const struct itimerspec *setting, bool is_absolute, struct itimerspec *copy)
{
    struct bf_task *task = bf_own_task;
    if (!task || !setting)
        return setting;
    bf_task_turns(task)->meets_outside = true;
    *copy = *setting;
    if (is_absolute)
        bf_deadline_to_host(task, CLOCK_MONOTONIC, &copy->it_value);
    return copy;
}

static int own_timer_settime(timer_t id, int flags, const struct itimerspec *new, struct itimerspec *old)
{
    struct bf_timer *timer = find(BF_TIMER_POSIX, (intptr_t)id);
    struct itimerspec copy;
    return timer ? set(timer, flags & TIMER_ABSTIME, new, old)
                 : timer_settime(id, flags, for_host(new, flags & TIMER_ABSTIME, &copy), old);
}

static int own_timer_gettime(timer_t id, struct itimerspec *setting)
{
    const struct bf_timer *timer = find(BF_TIMER_POSIX, (intptr_t)id);
    if (!timer)
        return timer_gettime(id, setting);
    *setting = setting_of(timer);
    return 0;
}

static int own_timer_getoverrun(timer_t id)
{
    const struct bf_timer *timer = find(BF_TIMER_POSIX, (intptr_t)id);
    return timer ? timer->overruns : timer_getoverrun(id);
}

static int own_timerfd_create(clockid_t clock, int flags)
{
    int descriptor = timerfd_create(clock, flags);
    if (descriptor >= 0)
        add(BF_TIMER_DESCRIPTOR, descriptor, clock);
    return descriptor;
}

static int own_timerfd_settime(int descriptor, int flags, const struct itimerspec *new, struct itimerspec *old)
{
    struct bf_timer *timer = find(BF_TIMER_DESCRIPTOR, descriptor);
    struct itimerspec copy;
    if (!timer)
        return timerfd_settime(descriptor, flags, for_host(new, flags & TFD_TIMER_ABSTIME, &copy), old);
    /* That drops the ticks which have not been read. */
    return timerfd_settime(descriptor, 0, &disarmed, NULL) < 0 ? -1 : set(timer, flags & TFD_TIMER_ABSTIME, new, old);
}

static int own_timerfd_gettime(int descriptor, struct itimerspec *setting)
{
    const struct bf_timer *timer = find(BF_TIMER_DESCRIPTOR, descriptor);
    int result = timerfd_gettime(descriptor, setting);
    if (timer && result == 0)
        *setting = setting_of(timer);
    return result;
}

void bf_alarms_start(void)
{
    BF_REPLACE_IMPORT(alarm, own_alarm);
    BF_REPLACE_IMPORT(getitimer, own_getitimer);
    BF_REPLACE_IMPORT(setitimer, own_setitimer);
    BF_REPLACE_IMPORT(timer_create, own_timer_create);
    BF_REPLACE_IMPORT(timer_delete, own_timer_delete);
    BF_REPLACE_IMPORT(timer_settime, own_timer_settime);
    BF_REPLACE_IMPORT(timer_gettime, own_timer_gettime);
    BF_REPLACE_IMPORT(timer_getoverrun, own_timer_getoverrun);
    BF_REPLACE_IMPORT(timerfd_create, own_timerfd_create);
    BF_REPLACE_IMPORT(timerfd_settime, own_timerfd_settime);
    BF_REPLACE_IMPORT(timerfd_gettime, own_timerfd_gettime);
}
