/* timers.h: a process's timers, in board time.
 *
 * The kernel's own timer stays unarmed, and is made to expire when the board's clock gets there. So its signal, or its
 * descriptor, behaves as ever. Only the holder of the turn may use these. */
#pragma once

#include "plugin/board/actors.h"

enum bf_timer_kind { BF_TIMER_INTERVAL, BF_TIMER_POSIX, BF_TIMER_DESCRIPTOR };

struct bf_timer {
    enum bf_timer_kind kind;
    intptr_t id; /* ITIMER_REAL or the like, a timer_t, or a descriptor */
    clockid_t clock;
    bool counts_cpu_time;       /* the process's, in which its deadline then is */
    int64_t deadline, interval; /* the first is BF_NEVER while it is not armed */
    int64_t expired_at;         /* the latest deadline that has passed, or 0 */
    int64_t armed_at, armed_busy_time;
    int signal, overruns; /* of a POSIX timer */
};

/* A process's. */
struct bf_timers {
    GArray *list;
    int64_t next, next_cpu_time; /* the earliest deadline of each sort */
    int64_t alarm;               /* that of ITIMER_REAL */
    bool alarm_was_sent;         /* by the watchdog, so that its next expiry needs no signal */
};

struct bf_timers bf_timers_new(void);
/* NULL if there is none. The pointer holds until one is added or removed. */
struct bf_timer *bf_timers_find(struct bf_timers *timers, enum bf_timer_kind kind, intptr_t id);
struct bf_timer *bf_timers_add(struct bf_timers *timers, enum bf_timer_kind kind, intptr_t id, clockid_t clock);
void bf_timers_remove(struct bf_timers *timers, enum bf_timer_kind kind, intptr_t id);
/* After any deadline has been changed. */
void bf_timers_update(struct bf_timers *timers);
/* Makes one that is due expire, and copies it as it was. False if none is. */
bool bf_timers_expire(struct bf_timers *timers, int64_t time, int64_t cpu_time, struct bf_timer *expired);
/* Arms the kernel's timers with what is left, and forgets them. */
void bf_timers_hand_over(struct bf_timers *timers, int64_t time, int64_t cpu_time);
/* The same for one descriptor's, or for all descriptors'. They may live on as copies, or in another program. */
enum { BF_EVERY_DESCRIPTOR = -1 };
void bf_timers_hand_over_descriptor(struct bf_timers *timers, int descriptor, int64_t time);

static inline struct timespec bf_timespec_of(int64_t time)
{
    return (struct timespec){time / 1000000000, time % 1000000000};
}

static inline struct timeval bf_timeval_of(int64_t time)
{
    return (struct timeval){time / 1000000000, time % 1000000000 / 1000};
}
