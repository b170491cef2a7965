/* paces.c: loops that go by the clock. Most have 30 cycles of 10 ms, each with `number` units of work. */
#include "modes.h"

#include <sys/timerfd.h>

#define PERIOD (10 * MILLISECOND)
enum { CYCLES = 30 };

MODE(bursts)
{
    work(0.1);
    sleep(1);
    work(0.1);
}

MODE(fixed_sleeps)
{
    for (int i = 0; i < CYCLES; i++) {
        work(number);
        sleep_for(PERIOD);
    }
}

MODE(deadlines)
{
    int64_t next = now();
    for (int i = 0; i < CYCLES; i++) {
        work(number);
        sleep_until(next += PERIOD);
    }
}

MODE(remainders)
{
    int64_t next = now();
    for (int i = 0; i < CYCLES; i++) {
        work(number);
        const int64_t rest = (next += PERIOD) - now();
        if (rest > 0)
            sleep_for(rest);
    }
}

MODE(timer_file)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(timer, 0, &(struct itimerspec){spec(PERIOD), spec(PERIOD)}, NULL);
    uint64_t ticks;
    for (int i = 0; i < CYCLES; i++) {
        work(number);
        REQUIRE(poll(&(struct pollfd){timer, POLLIN, 0}, 1, -1) == 1 && read(timer, &ticks, 8) == 8);
    }
}

MODE(alarms)
{
    handle(SIGALRM, ignore, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, PERIOD / 1000}, {0, PERIOD / 1000}}, NULL);
    for (int i = 0; i < CYCLES; i++) {
        work(number);
        pause();
    }
}

/* The cycles from the tenth to the fourteenth do four times the work. */
MODE(surge)
{
    int64_t next = now();
    for (int i = 0; i < 100; i++) {
        work(i >= 10 && i < 15 ? 1 : 0.25);
        sleep_until(next += PERIOD / 2);
    }
}

/* A hundred frames of a millisecond, each of `number` tenths of a unit. Those whose time has passed are dropped. */
MODE(player)
{
    int shown = 0;
    int64_t next = now();
    for (int i = 0; i < 100; i++) {
        if (now() > (next += MILLISECOND))
            continue;
        work(number / 10.0);
        shown++;
        sleep_until(next);
    }
    say("shown", shown);
}

static volatile sig_atomic_t is_over;

static void end(int signal)
{
    is_over = signal;
}

/* These two do tenths of a unit for a tenth of a second. */
MODE(until_alarm)
{
    int rounds = 0;
    handle(SIGALRM, end, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100000}}, NULL);
    for (; !is_over; rounds++)
        work(0.1);
    say("rounds", rounds);
}

MODE(until_clock)
{
    int rounds = 0;
    for (const int64_t last = now() + SECOND / 10; now() < last; rounds++)
        work(0.1);
    say("rounds", rounds);
}

MODE(timed_rounds)
{
    for (int i = 0; i < number; i++) {
        now();
        work(0.1);
    }
}
