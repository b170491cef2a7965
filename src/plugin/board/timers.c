#include "plugin/board/timers.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* linux/timerfd.h cannot be included beside the C library's headers. */
#define SET_TICKS _IOW('T', 0, uint64_t)
enum { MOST_TRIES = 10000, PATIENCE_MILLISECONDS = 100 };

static const struct itimerspec long_past = {.it_value.tv_nsec = 1};

struct bf_timers bf_timers_new(void)
{
    return (struct bf_timers){g_array_new(FALSE, FALSE, sizeof(struct bf_timer)), BF_NEVER, BF_NEVER, BF_NEVER, false};
}

static struct bf_timer *timer_at(const struct bf_timers *timers, guint index)
{
    return &g_array_index(timers->list, struct bf_timer, index);
}

struct bf_timer *bf_timers_find(struct bf_timers *timers, enum bf_timer_kind kind, intptr_t id)
{
    for (guint i = 0; i < timers->list->len; i++)
        if (timer_at(timers, i)->kind == kind && timer_at(timers, i)->id == id)
            return timer_at(timers, i);
    return NULL;
}

struct bf_timer *bf_timers_add(struct bf_timers *timers, enum bf_timer_kind kind, intptr_t id, clockid_t clock)
{
    bf_timers_remove(timers, kind, id);
    const struct bf_timer timer = {.kind = kind,
                                   .id = id,
                                   .clock = clock,
                                   .counts_cpu_time = clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID ||
                                                      clock == CLOCK_THREAD_CPUTIME_ID,
                                   .deadline = BF_NEVER};
    g_array_append_val(timers->list, timer);
    return timer_at(timers, timers->list->len - 1);
}

void bf_timers_remove(struct bf_timers *timers, enum bf_timer_kind kind, intptr_t id)
{
    const struct bf_timer *timer = bf_timers_find(timers, kind, id);
    if (!timer)
        return;
    g_array_remove_index(timers->list, timer - timer_at(timers, 0));
    bf_timers_update(timers);
}

void bf_timers_update(struct bf_timers *timers)
{
    timers->next = timers->next_cpu_time = BF_NEVER;
    for (guint i = 0; i < timers->list->len; i++) {
        int64_t *next = timer_at(timers, i)->counts_cpu_time ? &timers->next_cpu_time : &timers->next;
        *next = MIN(*next, timer_at(timers, i)->deadline);
    }
    const struct bf_timer *alarm = bf_timers_find(timers, BF_TIMER_INTERVAL, ITIMER_REAL);
    timers->alarm = alarm ? alarm->deadline : BF_NEVER;
}

static void expire_descriptor(int descriptor, uint64_t ticks)
{
    struct pollfd watched = {descriptor, POLLIN, 0};
    struct itimerspec setting;
    uint64_t unread = 0;
    if (timerfd_gettime(descriptor, &setting) < 0 ||
        (poll(&watched, 1, 0) > 0 && read(descriptor, &unread, sizeof unread) < 0))
        return;
    ticks += unread;
    /* Some kernels are built without that request, and can only count to one. */
    if (ioctl(descriptor, SET_TICKS, &ticks) < 0 &&
        timerfd_settime(descriptor, TFD_TIMER_ABSTIME, &long_past, NULL) == 0)
        poll(&watched, 1, PATIENCE_MILLISECONDS);
}

static void expire(struct bf_timers *timers, const struct bf_timer *timer, int64_t ticks)
{
    if (timer->kind == BF_TIMER_DESCRIPTOR) {
        expire_descriptor((int)timer->id, (uint64_t)ticks);
    } else if (timer->kind == BF_TIMER_POSIX) {
        struct itimerspec left = long_past;
        timer_settime((timer_t)timer->id, TIMER_ABSTIME, &long_past, NULL);
        for (int tries = 0;
             tries < MOST_TRIES && timer_gettime((timer_t)timer->id, &left) == 0 && left.it_value.tv_nsec; tries++)
            sched_yield();
    } else if (timer->id == ITIMER_REAL) {
        if (!timers->alarm_was_sent)
            kill(getpid(), SIGALRM);
        timers->alarm_was_sent = false;
    } else {
        /* A profiler needs it to reach the thread that was at work. */
        tgkill(getpid(), gettid(), timer->id == ITIMER_PROF ? SIGPROF : SIGVTALRM);
    }
}

static bool is_pending(const struct bf_timer *timer)
{
    sigset_t pending;
    return timer->signal && timer->expired_at && sigpending(&pending) == 0 && sigismember(&pending, timer->signal);
}

bool bf_timers_expire(struct bf_timers *timers, int64_t time, int64_t cpu_time, struct bf_timer *expired)
{
    for (guint i = 0; (time >= timers->next || cpu_time >= timers->next_cpu_time) && i < timers->list->len; i++) {
        struct bf_timer *timer = timer_at(timers, i);
        int64_t late = (timer->counts_cpu_time ? cpu_time : time) - timer->deadline;
        if (late < 0)
            continue;
        int64_t ticks = timer->interval ? late / timer->interval + 1 : 1;
        timer->overruns = (int)MIN(is_pending(timer) ? timer->overruns + ticks : ticks - 1, INT_MAX);
        timer->expired_at = timer->deadline + (ticks - 1) * timer->interval;
        timer->deadline = timer->interval ? timer->expired_at + timer->interval : BF_NEVER;
        *expired = *timer;
        bf_timers_update(timers);
        expire(timers, expired, ticks);
        return true;
    }
    return false;
}

static void arm_kernels(const struct bf_timer *timer, int64_t now)
{
    int64_t left = MAX(timer->deadline - now, 1000);
    const struct itimerspec setting = {bf_timespec_of(timer->interval), bf_timespec_of(left)};
    if (timer->deadline == BF_NEVER)
        return;
    if (timer->kind == BF_TIMER_DESCRIPTOR)
        timerfd_settime((int)timer->id, 0, &setting, NULL);
    else if (timer->kind == BF_TIMER_POSIX)
        timer_settime((timer_t)timer->id, 0, &setting, NULL);
    else
        setitimer((int)timer->id, &(struct itimerval){bf_timeval_of(timer->interval), bf_timeval_of(left)}, NULL);
}

void bf_timers_hand_over(struct bf_timers *timers, int64_t time, int64_t cpu_time)
{
    for (guint i = 0; i < timers->list->len; i++)
        arm_kernels(timer_at(timers, i), timer_at(timers, i)->counts_cpu_time ? cpu_time : time);
    g_array_set_size(timers->list, 0);
    bf_timers_update(timers);
}

void bf_timers_hand_over_descriptor(struct bf_timers *timers, int descriptor, int64_t time)
{
    for (guint i = timers->list->len; i-- > 0;) {
        const struct bf_timer *timer = timer_at(timers, i);
        if (timer->kind == BF_TIMER_DESCRIPTOR && (timer->id == descriptor || descriptor == BF_EVERY_DESCRIPTOR)) {
            arm_kernels(timer, time);
            g_array_remove_index(timers->list, i);
        }
    }
    bf_timers_update(timers);
}
