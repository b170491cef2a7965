/* threads.c: threads and processes that share work in known ways. A share is `number` units. */
#include "modes.h"

#include <sched.h>
#include <semaphore.h>

static atomic_int done;
static int forward[2], back[2];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

MODE(share)
{
    work(number);
    done = 1;
}

MODE(equal)
{
    in_threads(4, share);
}

MODE(crowd)
{
    in_threads(12, share);
}

MODE(phases)
{
    share();
    equal();
    share();
}

static void hold_lock(int rounds, double locked_share)
{
    for (int i = 0; i < rounds; i++) {
        work((1 - locked_share) * number / rounds);
        pthread_mutex_lock(&mutex);
        work(locked_share * number / rounds);
        pthread_mutex_unlock(&mutex);
    }
}

static void lock_always(void)
{
    hold_lock(40, 1);
}

static void lock_half(void)
{
    hold_lock(40, 0.5);
}

static void lock_briefly(void)
{
    hold_lock(400, 0.02);
}

MODE(big_lock)
{
    in_threads(4, lock_always);
}

static void lock_once(void)
{
    hold_lock(1, 1);
}

MODE(long_lock)
{
    in_threads(4, lock_once);
}

static void sleep_under_lock(void)
{
    for (int i = 0; i < 5; i++) {
        pthread_mutex_lock(&mutex);
        usleep(20000);
        pthread_mutex_unlock(&mutex);
    }
}

MODE(sleepy_lock)
{
    in_threads(4, sleep_under_lock);
}

MODE(half_lock)
{
    in_threads(4, lock_half);
}

MODE(small_lock)
{
    in_threads(4, lock_briefly);
}

MODE(inheriting_lock)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    REQUIRE(pthread_mutex_init(&mutex, &attributes) == 0);
    big_lock();
}

static void spin_for_lock(void)
{
    static atomic_int taken;
    for (int i = 0; i < 40; i++) {
        while (atomic_exchange(&taken, 1))
            while (taken)
                continue;
        work(number / 40.0);
        taken = 0;
    }
}

MODE(spin_lock)
{
    in_threads(4, spin_for_lock);
}

static void step_together(void)
{
    for (int i = 0; i < 20; i++) {
        work(number / 20.0);
        pthread_barrier_wait(&barrier);
    }
}

MODE(barriers)
{
    pthread_barrier_init(&barrier, NULL, 4);
    in_threads(4, step_together);
}

/* In each round one of the four has all the work. */
static void step_unevenly(void)
{
    static atomic_int ranks;
    const int rank = ranks++;
    for (int i = 0; i < 20; i++) {
        work(i % 4 == rank ? number / 5.0 : 0);
        pthread_barrier_wait(&barrier);
    }
}

MODE(uneven_barriers)
{
    pthread_barrier_init(&barrier, NULL, 4);
    in_threads(4, step_unevenly);
}

MODE(child)
{
    reap(in_child(share));
    share();
}

static char buffer[256];

static void produce(void)
{
    for (int i = 0; i < 100; i++) {
        work(number / 100.0);
        REQUIRE(write(forward[1], buffer, sizeof buffer) > 0);
    }
}

MODE(pipeline)
{
    REQUIRE(pipe(forward) == 0);
    in_child(produce);
    close(forward[1]);
    while (read(forward[0], buffer, sizeof buffer) > 0)
        work(number / 100.0);
    reap(-1);
}

static void take_turns(int rounds)
{
    char token = 0;
    int first = fork() != 0, in = first ? back[0] : forward[0], out = first ? forward[1] : back[1];
    for (int i = 0; i < rounds; i++) {
        REQUIRE((first && i == 0) || read(in, &token, 1) == 1);
        work((double)number / rounds);
        REQUIRE(write(out, &token, 1) == 1);
    }
    wait(NULL);
}

MODE(many_turns)
{
    REQUIRE(pipe(forward) == 0 && pipe(back) == 0);
    take_turns(20000);
}

MODE(socket_turns)
{
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, forward) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, back) == 0);
    take_turns(20);
}

MODE(semaphore_turns)
{
    sem_t *turns = shared_memory(2 * sizeof *turns);
    REQUIRE(sem_init(&turns[0], 1, 1) == 0 && sem_init(&turns[1], 1, 0) == 0);
    const int own = fork() == 0;
    for (int i = 0; i < 20; i++) {
        sem_wait(&turns[own]);
        work(number / 20.0);
        sem_post(&turns[!own]);
    }
    wait(NULL);
}

/* Each of these waits in its own way for one share, and then does another. */
#define AWAITING(name, condition, pause)                                                                               \
    MODE(name)                                                                                                         \
    {                                                                                                                  \
        start(share);                                                                                                  \
        while (condition)                                                                                              \
            (pause);                                                                                                   \
        share();                                                                                                       \
    }
AWAITING(spin, !done, (void)0)
AWAITING(yield, !done, sched_yield())
AWAITING(poll_flag, !done, usleep(100))

MODE(poll_child)
{
    in_child(share);
    while (waitpid(-1, NULL, WNOHANG) == 0)
        usleep(100);
    share();
}

MODE(timed_join)
{
    struct timespec deadline;
    start(share);
    do
        deadline = spec(read_clock(CLOCK_REALTIME) + MILLISECOND);
    while (pthread_timedjoin_np(threads[0], NULL, &deadline) != 0);
    share();
}

/* It sleeps for 0.18 s, whatever the other thread does. */
MODE(sleep_then_join)
{
    start(share);
    for (int i = 0; i < 18; i++)
        usleep(10000);
    join();
}

/* Each of these works, though it looks much like waiting. */
static void sum_unless_done(void)
{
    unsigned sum = 0;
    for (long i = 0; i < number * 200000 && !done; i++) {
        sum += i;
        __asm__ volatile("" : "+r"(sum));
    }
}

static void count_unless_done(void)
{
    static volatile int never;
    for (long i = number * 200000; i > 0 && !never; i--)
        continue;
}

static void work_and_yield(void)
{
    for (int i = 0; i < 2000; i++) {
        work(number / 2000.0);
        sched_yield();
    }
}

static void yield_in_two(void)
{
    in_threads(2, work_and_yield);
}

MODE(sum)
{
    start((void (*)(void))pause);
    say_time_of("stopwatch", sum_unless_done);
}

MODE(delay)
{
    start((void (*)(void))pause);
    say_time_of("stopwatch", count_unless_done);
}

MODE(yielders)
{
    say_time_of("stopwatch", yield_in_two);
}

static void doze(void)
{
    for (;;)
        usleep(2000);
}

MODE(background)
{
    start(doze);
    share();
    share();
}

static void pin(int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    REQUIRE(sched_setaffinity(0, sizeof set, &set) == 0 && sched_getcpu() == cpu);
}

MODE(pinned)
{
    pin(3);
    equal();
}

static void ten_shares(void)
{
    work(10 * number);
}

/* An iteration of five shares, on one CPU with three busy threads. */
static void compete(int priority)
{
    pin(0);
    for (int i = 0; i < 3; i++)
        start(ten_shares);
    if (priority)
        REQUIRE(pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){priority}) == 0);
    const int64_t began = now();
    BOARDFIT_ITERATION_BEGIN();
    work(5 * number);
    BOARDFIT_ITERATION_END();
    say_time("stopwatch", now() - began);
    join();
}

MODE(ordinary)
{
    compete(0);
}

MODE(urgent)
{
    compete(50);
}

/* RK3399 has four little cores, and then two big ones. */
MODE(big_and_little)
{
    say("first_cpu", sched_getcpu());
    say_time_of("free", share);
    pin(0);
    say_time_of("little", share);
    pin(5);
    say_time_of("big", share);
}

static _Alignas(256) volatile long counters[4 * 32];
static int spacing;

static void count(void)
{
    static atomic_int ranks;
    volatile long *own = &counters[ranks++ * spacing];
    for (long i = 0; i < number * 100000; i++)
        __atomic_fetch_add(own, 1, __ATOMIC_RELAXED);
}

static void count_in_threads(void)
{
    in_threads(4, count);
}

MODE(one_line)
{
    spacing = 1;
    say_time_of("stopwatch", count_in_threads);
}

MODE(own_lines)
{
    spacing = 32;
    say_time_of("stopwatch", count_in_threads);
}

MODE(medley)
{
    say_time_of("half_lock", half_lock);
    say_time_of("spin_lock", spin_lock);
    say_time_of("barriers", barriers);
    say_time_of("pipeline", pipeline);
    say_time_of("crowd", crowd);
}
