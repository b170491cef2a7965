/* clocks.c: times its own sleeps, timeouts and timers, and compares its clocks. */
#include "modes.h"

#include <linux/futex.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/timerfd.h>
#include <sys/times.h>

#define LENGTH (number * SECOND)
/* Times a statement that waits for LENGTH, and must then be true. */
#define TIMED(name, statement)                                                                                         \
    do {                                                                                                               \
        const int64_t began = now();                                                                                   \
        REQUIRE(statement);                                                                                            \
        say_time(name, now() - began);                                                                                 \
    } while (0)

static const struct timespec *length(void)
{
    static struct timespec time;
    time = spec(LENGTH);
    return &time;
}

static const struct timespec *deadline(clockid_t clock)
{
    static struct timespec time;
    time = spec(read_clock(clock) + LENGTH);
    return &time;
}

static int64_t time_of(struct timeval time)
{
    return time.tv_sec * SECOND + time.tv_usec * 1000LL;
}

static void alarm_in(int which, int64_t time)
{
    REQUIRE(setitimer(which, &(struct itimerval){.it_value = {time / SECOND, time % SECOND / 1000}}, NULL) == 0);
}

static int epoll_of(int descriptor)
{
    int epoll = epoll_create1(0);
    REQUIRE(epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){.events = EPOLLIN}) == 0);
    return epoll;
}

static sigset_t block(int signal)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return set;
}

static void time_sleeps(void)
{
    TIMED("nanosleep", syscall(SYS_nanosleep, length(), NULL) == 0);
    TIMED("clock_nanosleep", clock_nanosleep(CLOCK_MONOTONIC, 0, length(), NULL) == 0);
    TIMED("until_monotonic", clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, deadline(CLOCK_MONOTONIC), NULL) == 0);
    TIMED("until_realtime", clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, deadline(CLOCK_REALTIME), NULL) == 0);
    TIMED("until_boottime", clock_nanosleep(CLOCK_BOOTTIME, TIMER_ABSTIME, deadline(CLOCK_BOOTTIME), NULL) == 0);
    const sigset_t set = block(SIGUSR1);
    TIMED("sigtimedwait", sigtimedwait(&set, NULL, length()) < 0 && errno == EAGAIN);
}

static void time_descriptors(void)
{
    static char bytes[4096];
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    struct pollfd polled = {ends[0], POLLIN, 0};
    struct timeval limit = {number, 0}, left = limit;
    const int epoll = epoll_of(ends[0]);
    fd_set set;
    FD_ZERO(&set);
    TIMED("poll", poll(&polled, 1, number * 1000) == 0);
    TIMED("ppoll", ppoll(&polled, 1, length(), NULL) == 0);
    FD_SET(ends[0], &set);
    TIMED("select", select(ends[0] + 1, &set, NULL, NULL, &left) == 0 && time_of(left) == 0);
    REQUIRE(!FD_ISSET(ends[0], &set));
    TIMED("pselect", pselect(0, NULL, NULL, NULL, length(), NULL) == 0);
    TIMED("epoll_wait", epoll_wait(epoll, &(struct epoll_event){0}, 1, number * 1000) == 0);
    REQUIRE(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0);
    TIMED("SO_RCVTIMEO", recv(ends[0], bytes, 1, 0) < 0 && errno == EAGAIN);
    REQUIRE(setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0);
    while (send(ends[0], bytes, sizeof bytes, MSG_DONTWAIT) > 0)
        continue;
    TIMED("SO_SNDTIMEO", send(ends[0], bytes, sizeof bytes, 0) < 0 && errno == EAGAIN);
}

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static int held_with_priority;

static int times_out(long result)
{
    return result < 0 && errno == ETIMEDOUT;
}

static void time_locks(void)
{
    pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    sem_t semaphore;
    int word = 0;
    sem_init(&semaphore, 0, 0);
    pthread_mutex_lock(&own);
    TIMED("cond_timedwait", pthread_cond_timedwait(&condition, &own, deadline(CLOCK_REALTIME)) == ETIMEDOUT);
    TIMED("cond_clockwait",
          pthread_cond_clockwait(&condition, &own, CLOCK_MONOTONIC, deadline(CLOCK_MONOTONIC)) == ETIMEDOUT);
    TIMED("sem_timedwait", times_out(sem_timedwait(&semaphore, deadline(CLOCK_REALTIME))));
    TIMED("mutex_timedlock", pthread_mutex_timedlock(&held, deadline(CLOCK_REALTIME)) == ETIMEDOUT);
    TIMED("FUTEX_WAIT", times_out(syscall(SYS_futex, &word, FUTEX_WAIT, 0, length())));
    TIMED("FUTEX_LOCK_PI",
          times_out(syscall(SYS_futex, &held_with_priority, FUTEX_LOCK_PI, 0, deadline(CLOCK_REALTIME))));
    TIMED("FUTEX_LOCK_PI2",
          times_out(syscall(SYS_futex, &held_with_priority, FUTEX_LOCK_PI2, 0, deadline(CLOCK_MONOTONIC))));
    TIMED("FUTEX_WAIT_REQUEUE_PI", times_out(syscall(SYS_futex, &word, FUTEX_WAIT_REQUEUE_PI, 0,
                                                     deadline(CLOCK_MONOTONIC), &held_with_priority, 0)));
}

static void time_timers(void)
{
    struct itimerspec once = {.it_value = *length()};
    uint64_t ticks;
    timer_t timer;
    handle(SIGALRM, ignore, 0);
    TIMED("alarm", alarm(number) == 0 && pause() < 0);
    TIMED("setitimer", (alarm_in(ITIMER_REAL, LENGTH), pause() < 0));
    REQUIRE(timer_create(CLOCK_REALTIME, &(struct sigevent){.sigev_signo = SIGALRM}, &timer) == 0);
    TIMED("timer_settime", timer_settime(timer, 0, &once, NULL) == 0 && pause() < 0);
    TIMED("timer_until",
          timer_settime(timer, TIMER_ABSTIME, &(struct itimerspec){.it_value = *deadline(CLOCK_REALTIME)}, NULL) == 0 &&
              pause() < 0);
    const int file = timerfd_create(CLOCK_MONOTONIC, 0), epoll = epoll_of(file);
    TIMED("timerfd_read", timerfd_settime(file, 0, &once, NULL) == 0 && read(file, &ticks, 8) == 8 && ticks == 1);
    once.it_value = *deadline(CLOCK_MONOTONIC);
    TIMED("timerfd_epoll", timerfd_settime(file, TFD_TIMER_ABSTIME, &once, NULL) == 0 &&
                               epoll_wait(epoll, &(struct epoll_event){0}, 1, -1) == 1);
}

/* Each lasts for `number` seconds. */
MODE(timeouts)
{
    time_sleeps();
    time_descriptors();
    pthread_mutex_lock(&held);
    held_with_priority = gettid();
    in_threads(1, time_locks);
    time_timers();
}

/* Timers of one second, which are looked at after three and a quarter. */
MODE(late_looks)
{
    const struct itimerspec each_second = {{1, 0}, {1, 0}};
    const sigset_t set = block(SIGUSR1);
    const int file = timerfd_create(CLOCK_MONOTONIC, 0);
    struct itimerspec left;
    uint64_t ticks;
    timer_t timer;
    REQUIRE(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR1}, &timer) == 0);
    timer_settime(timer, 0, &each_second, NULL);
    timerfd_settime(file, 0, &each_second, NULL);
    alarm(10);
    sleep_for(3250 * MILLISECOND);
    REQUIRE(read(file, &ticks, 8) == 8 && sigwaitinfo(&set, NULL) == SIGUSR1);
    say("ticks", ticks);
    say("overruns", timer_getoverrun(timer));
    timer_gettime(timer, &left);
    say("timer_left", left.it_value.tv_sec + left.it_value.tv_nsec / 1e9);
    timerfd_gettime(file, &left);
    say("timerfd_left", left.it_value.tv_sec + left.it_value.tv_nsec / 1e9);
    say("alarm_left", alarm(0));
}

static int ends[2];

static void write_late(void)
{
    sleep_for(30 * SECOND);
    REQUIRE(write(ends[1], "x", 1) == 1);
}

static int is_interrupted(long result)
{
    return result < 0 && errno == EINTR;
}

/* A signal comes 10 s into each wait of 30 s. */
MODE(interruptions)
{
    struct timespec left;
    struct timeval limit = {30, 0};
    char byte;
    sem_t semaphore;
    number = 30;
    sem_init(&semaphore, 0, 0);
    REQUIRE(pipe(ends) == 0);
    /* Linux restarts none of the first four, whatever the flags. */
    handle(SIGALRM, ignore, SA_RESTART);
    TIMED("nanosleep", (alarm(10), is_interrupted(nanosleep(length(), &left))));
    say("nanosleep_left", left.tv_sec + left.tv_nsec / 1e9);
    TIMED("select", (alarm(10), is_interrupted(select(0, NULL, NULL, NULL, &limit))));
    TIMED("poll", (alarm(10), is_interrupted(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 30000))));
    TIMED("epoll_wait", (alarm(10), is_interrupted(epoll_wait(epoll_of(ends[0]), &(struct epoll_event){0}, 1, 30000))));
    in_child(write_late);
    TIMED("restarted_read", (alarm(10), read(ends[0], &byte, 1) == 1));
    reap(-1);
    in_child(write_late);
    TIMED("restarted_wait", (alarm(10), wait(NULL) > 0));
    REQUIRE(read(ends[0], &byte, 1) == 1);
    handle(SIGALRM, ignore, 0);
    TIMED("read", (alarm(10), is_interrupted(read(ends[0], &byte, 1))));
    TIMED("sem_wait", (alarm(10), is_interrupted(sem_wait(&semaphore))));
    signal(SIGALRM, SIG_IGN);
    TIMED("ignored", (alarm(10), nanosleep(length(), NULL) == 0));
}

static double counter(void)
{
#if defined __aarch64__
    uint64_t count, hertz;
    __asm__ volatile("mrs %0, cntvct_el0\nmrs %1, cntfrq_el0" : "=r"(count), "=r"(hertz));
    return (double)count / hertz;
#elif defined __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

/* How far each clock moves during a sleep of `number` seconds. */
MODE(readings)
{
    static const char *const names[] = {
        [CLOCK_REALTIME] = "realtime", [CLOCK_MONOTONIC] = "monotonic",     [CLOCK_MONOTONIC_RAW] = "raw",
        [CLOCK_BOOTTIME] = "boottime", [CLOCK_MONOTONIC_COARSE] = "coarse", [CLOCK_TAI] = "tai"};
    int64_t before[CLOCK_TAI + 1];
    struct timeval day, later;
    for (clockid_t clock = 0; clock <= CLOCK_TAI; clock++)
        before[clock] = names[clock] ? read_clock(clock) : 0;
    gettimeofday(&day, NULL);
    const time_t date = time(NULL);
    const clock_t ticks = times(&(struct tms){0});
    const double count = counter();
    sleep_for(LENGTH);
    const double counted = counter() - count;
    gettimeofday(&later, NULL);
    for (clockid_t clock = 0; clock <= CLOCK_TAI; clock++)
        if (names[clock])
            say_time(names[clock], read_clock(clock) - before[clock]);
    say_time("gettimeofday", time_of(later) - time_of(day));
    say("time", time(NULL) - date);
    say("times", (double)(times(&(struct tms){0}) - ticks) / sysconf(_SC_CLK_TCK));
    say("counter", counted);
    say("date", date);
}

static void one_share(void)
{
    work(number);
}

static void two_shares(void)
{
    work(2 * number);
}

static int64_t used(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return time_of(usage.ru_utime) + time_of(usage.ru_stime);
}

static volatile sig_atomic_t rang;

static void ring(int signal)
{
    rang = signal;
}

/* The first thread does one share of work, another thread two, and a child two. */
MODE(cpu_times)
{
    struct rusage child;
    say_time_of("share", one_share);
    sleep(10);
    in_threads(1, two_shares);
    REQUIRE(wait4(in_child(two_shares), NULL, 0, &child) > 0);
    say_time("thread", read_clock(CLOCK_THREAD_CPUTIME_ID));
    say_time("process", read_clock(CLOCK_PROCESS_CPUTIME_ID));
    say_time("RUSAGE_THREAD", used(RUSAGE_THREAD));
    say_time("RUSAGE_SELF", used(RUSAGE_SELF));
    say_time("RUSAGE_CHILDREN", used(RUSAGE_CHILDREN));
    say_time("wait4", time_of(child.ru_utime) + time_of(child.ru_stime));
    handle(SIGPROF, ring, 0);
    alarm_in(ITIMER_PROF, 5 * MILLISECOND);
    sleep(1);
    const int64_t began = now();
    while (!rang)
        work(0.01);
    say_time("ITIMER_PROF", now() - began);
}

static int64_t origin;

MODE(after_exec)
{
    origin = atoll(arguments[2]);
    say_time("exec", now() - origin);
    say_time("cpu_after_exec", read_clock(CLOCK_PROCESS_CPUTIME_ID));
    handle(SIGALRM, ignore, 0);
    pause();
    say_time("alarm", now() - origin);
}

static void sleep_and_exec(void)
{
    char text[32];
    say_time("fork", now() - origin);
    say_time("cpu_after_fork", read_clock(CLOCK_PROCESS_CPUTIME_ID));
    say("inherited_alarm", alarm(50));
    sleep(20);
    work(10);
    say_time("cpu_before_exec", read_clock(CLOCK_PROCESS_CPUTIME_ID));
    sprintf(text, "%lld", (long long)origin);
    REQUIRE(execl(arguments[0], arguments[0], "after_exec", text, NULL) == 0);
}

MODE(descendants)
{
    work(10);
    origin = now();
    alarm(1000);
    sleep(10);
    REQUIRE(reap(in_child(sleep_and_exec)) == 0);
    say_time("reaped", now() - origin);
}

static void divide(void)
{
    double value = 3;
    for (long i = 0; i < number * 50000; i++) {
        value = 7 / value + 1;
        __asm__ volatile("" : : "g"(value));
    }
}

enum { LINES = 1 << 18, WORDS_PER_LINE = 16 };
static uint32_t links[LINES][WORDS_PER_LINE];

static void chase(void)
{
    uint32_t at = 0;
    for (uint32_t i = 0; i < LINES; i++)
        links[i][0] = (i * 1664525 + 1013904223) % LINES;
    for (long i = 0; i < number * 100000; i++)
        at = *(volatile uint32_t *)links[at];
}

static void call_kernel(void)
{
    for (long i = 0; i < number * 2000; i++)
        syscall(SYS_getppid);
}

/* An instruction of each of these takes a very different time. */
#define STOPWATCH(function)                                                                                            \
    MODE(time_##function)                                                                                              \
    {                                                                                                                  \
        say_time_of("stopwatch", function);                                                                            \
    }
STOPWATCH(one_share)
STOPWATCH(divide)
STOPWATCH(chase)
STOPWATCH(call_kernel)

MODE(nap)
{
    TIMED("nap", (sleep_for(number * MILLISECOND), 1));
}

/* Starts for a minute, and then does a twentieth of a unit ten times a second. */
MODE(service)
{
    work(5);
    sleep(60);
    for (int64_t next = now();; sleep_until(next += 100 * MILLISECOND))
        work(0.05);
}
