/* timeline.c: programs whose shape in time is known. Usage: timeline NAME [NUMBER [PERIOD_MICROSECONDS]]. A unit of
 * work is about a million instructions. */
#define _GNU_SOURCE 1
#include "../../include/boardfit.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MILLISECOND = 1000000, CYCLES = 30 };

static long number, period = 10 * MILLISECOND;
static pthread_t threads[256];
static int started;
static atomic_int done;
static int forward[2], back[2];

static void work(double units)
{
    unsigned value = 1;
    for (long i = (long)(units * 250000); i > 0; i--) {
        value = value * 33 + 7;
        __asm__ volatile("" : "+r"(value));
    }
}

static void *run(void *function)
{
    ((void (*)(void))function)();
    return NULL;
}

static void start(void (*function)(void))
{
    pthread_create(&threads[started++], NULL, run, (void *)function);
}

static void join(void)
{
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
}

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static struct timespec spec(int64_t time)
{
    return (struct timespec){time / 1000000000, time % 1000000000};
}

static void worker(void)
{
    work(number);
    done = 1;
}

static void equal(void)
{
    for (int i = 0; i < 4; i++)
        start(worker);
    join();
}

static void crowd(void)
{
    for (int i = 0; i < 200; i++)
        start(worker);
    join();
}

static void phases(void)
{
    worker();
    equal();
    worker();
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

static void lock_long(void)
{
    for (int i = 0; i < 4; i++) {
        pthread_mutex_lock(&mutex);
        work(number / 4.0);
        pthread_mutex_unlock(&mutex);
    }
}

static void lock_briefly(void)
{
    for (int i = 0; i < number * 500; i++) {
        work(0.0018);
        pthread_mutex_lock(&mutex);
        work(0.0002);
        pthread_mutex_unlock(&mutex);
    }
}

static void step_together(void)
{
    for (int i = 0; i < 20; i++) {
        work(number / 20.0);
        pthread_barrier_wait(&barrier);
    }
}

static void four_of(void (*function)(void))
{
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 4; i++)
        start(function);
    join();
}

static void big_lock(void)
{
    four_of(lock_long);
}

static void small_lock(void)
{
    four_of(lock_briefly);
}

static void barriers(void)
{
    four_of(step_together);
}

static void child(void)
{
    if (fork() == 0) {
        worker();
        _exit(0);
    }
    wait(NULL);
    worker();
}

static void pipeline(void)
{
    static char buffer[8192];
    if (pipe(forward) < 0)
        exit(1);
    if (fork() == 0) {
        for (int i = 0; i < 100; i++) {
            work(number / 100.0);
            if (write(forward[1], buffer, sizeof buffer) < 0)
                _exit(1);
        }
        _exit(0);
    }
    close(forward[1]);
    while (read(forward[0], buffer, sizeof buffer) > 0)
        work(number / 100.0);
    wait(NULL);
}

static void take_turns(int rounds)
{
    char token = 0;
    int first = fork() != 0, in = first ? back[0] : forward[0], out = first ? forward[1] : back[1];
    for (int i = 0; i < rounds; i++) {
        if ((!first || i > 0) && read(in, &token, 1) != 1)
            exit(1);
        work((double)number / rounds);
        if (write(out, &token, 1) != 1)
            exit(1);
    }
    wait(NULL);
}

static void turns(void)
{
    if (pipe(forward) == 0 && pipe(back) == 0)
        take_turns(5000);
}

static void socket_turns(void)
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, forward) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, back) == 0)
        take_turns(50);
}

static void poll_flag(void)
{
    start(worker);
    while (!done)
        usleep(500);
    join();
    worker();
}

static void poll_child(void)
{
    if (fork() == 0) {
        worker();
        _exit(0);
    }
    while (waitpid(-1, NULL, WNOHANG) == 0)
        usleep(500);
    worker();
}

static void timed_join(void)
{
    struct timespec deadline;
    start(worker);
    do {
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline = spec(deadline.tv_sec * 1000000000LL + deadline.tv_nsec + 2 * MILLISECOND);
    } while (pthread_timedjoin_np(threads[0], NULL, &deadline) != 0);
    worker();
}

static void doze(void)
{
    for (;;)
        usleep(2000);
}

static void background(void)
{
    start(doze);
    worker();
    worker();
}

static void bursts(void)
{
    work(0.1);
    sleep(1);
    work(0.1);
}

static void fixed_sleeps(void)
{
    for (int i = 0; i < CYCLES; i++) {
        work(number);
        usleep(period / 1000);
    }
}

static void deadlines(void)
{
    int64_t next = now();
    for (int i = 0; i < CYCLES; i++) {
        work(number);
        struct timespec deadline = spec(next += period);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
    }
}

static void remainders(void)
{
    int64_t next = now();
    for (int i = 0; i < CYCLES; i++) {
        work(number / 20.0);
        struct timespec rest = spec((next += period) - now());
        if (rest.tv_sec >= 0 && rest.tv_nsec > 0)
            nanosleep(&rest, NULL);
    }
}

static void timer_file(void)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(timer, 0, &(struct itimerspec){spec(period), spec(period)}, NULL);
    uint64_t ticks;
    for (int i = 0; i < CYCLES && poll(&(struct pollfd){timer, POLLIN, 0}, 1, -1) && read(timer, &ticks, 8) > 0; i++)
        work(number);
}

static void on_alarm(int signal)
{
    (void)signal;
}

static void alarms(void)
{
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, period / 1000}, {0, period / 1000}}, NULL);
    for (int i = 0; i < CYCLES; i++) {
        pause();
        work(number);
    }
}

/* The cycles from the tenth to the fourteenth do four times the work. */
static void surge(void)
{
    int64_t next = now();
    for (int i = 0; i < 100; i++) {
        work(i >= 10 && i < 15 ? 1 : 0.25);
        struct timespec deadline = spec(next += period / 2);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
    }
}

static void region(void)
{
    worker();
    BOARDFIT_BEGIN();
    work(2);
    BOARDFIT_END();
    worker();
}

static void threaded_region(void)
{
    equal();
    started = 0;
    BOARDFIT_BEGIN();
    equal();
    BOARDFIT_END();
    worker();
}

static void regions_in_a_loop(void)
{
    for (int i = 0; i < 3; i++)
        region();
}

static char *touch(void);

/* Each pass has a unit of work, a sleep, 1 MiB of page faults and 50 system calls inside its region, and as much
 * outside. */
static void mixed_regions(void)
{
    number = 1;
    for (int i = 0; i < 20; i++) {
        if (i % 2)
            BOARDFIT_BEGIN();
        worker();
        usleep(period / 1000);
        touch();
        for (int call = 0; call < 48; call++)
            syscall(SYS_getppid);
        if (i % 2)
            BOARDFIT_END();
    }
}

static void regions_in_turn(void)
{
    for (int i = 0; i < 4; i++) {
        started = 0;
        start(region);
        join();
    }
}

static void overlapping_region(void)
{
    BOARDFIT_BEGIN();
    pthread_barrier_wait(&barrier);
    worker();
    BOARDFIT_END();
}

static void overlapping_regions(void)
{
    four_of(overlapping_region);
}

static void serve_rounds(void)
{
    for (int i = 0; i < 10; i++) {
        pthread_barrier_wait(&barrier);
        worker();
        pthread_barrier_wait(&barrier);
    }
}

/* Every other round of a pool of four threads is a region. */
static void pool_regions(void)
{
    pthread_barrier_init(&barrier, NULL, 5);
    for (int i = 0; i < 4; i++)
        start(serve_rounds);
    for (int i = 0; i < 10; i++) {
        if (i % 2)
            BOARDFIT_BEGIN();
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
        if (i % 2)
            BOARDFIT_END();
    }
    join();
}

static void brief_regions(void)
{
    for (int i = 0; i < 2000; i++) {
        BOARDFIT_BEGIN();
        work(0.001);
        BOARDFIT_END();
        work(0.003);
    }
}

static void branchless_regions(void)
{
    for (int i = 0; i < 100; i++) {
        BOARDFIT_BEGIN();
        __asm__ volatile(".rept 50\nnop\n.endr");
        BOARDFIT_END();
        work(0.001);
    }
}

static void cpu_clocks(void)
{
    struct timespec time;
    for (int i = 0; i < 1000; i++) {
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        clock_gettime(CLOCK_MONOTONIC, &time);
    }
}

static void many_messages(void)
{
    static char text[1000];
    struct iovec part = {text, sizeof text};
    struct mmsghdr message = {.msg_hdr = {.msg_iov = &part, .msg_iovlen = 1}}, messages[] = {message, message, message};
    if (socketpair(AF_UNIX, SOCK_DGRAM, 0, forward) < 0 || sendmmsg(forward[0], messages, 3, 0) != 3)
        exit(1);
}

static void file_lock(void)
{
    int file = open("lock", O_RDWR);
    fclose(fopen("ready", "w"));
    if (fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) < 0)
        exit(1);
}

static int priority_lock;

/* The futex's command is `number`. */
static void await_priority_lock(void)
{
    struct timespec deadline;
    int waited = 0;
    clock_gettime(number == FUTEX_LOCK_PI ? CLOCK_REALTIME : CLOCK_MONOTONIC, &deadline);
    deadline = spec(deadline.tv_sec * 1000000000LL + deadline.tv_nsec + CYCLES * period);
    syscall(SYS_futex, number == FUTEX_WAIT_REQUEUE_PI ? &waited : &priority_lock, number, 0, &deadline, &priority_lock,
            0);
}

static void priority_timeout(void)
{
    priority_lock = gettid();
    start(await_priority_lock);
    join();
}

/* Of 200 iterations, one does ten times the work of most, and two do four times. */
static void iterations(void)
{
    BOARDFIT_BEGIN();
    for (int i = 0; i < 200; i++) {
        BOARDFIT_ITERATION_BEGIN();
        work(i == 70 ? 0.5 : i % 100 == 9 ? 0.2 : 0.05);
        usleep(100);
        BOARDFIT_ITERATION_END();
        work(0.01);
    }
}

static void parallel_iterations(void)
{
    for (int i = 0; i < 5; i++) {
        BOARDFIT_ITERATION_BEGIN();
        started = 0;
        equal();
    }
    BOARDFIT_ITERATION_END();
}

static void service(void)
{
    worker();
    for (;;) {
        work(0.05);
        usleep(period / 1000);
    }
}

static void drain(void)
{
    static char buffer[4096];
    /* Tells a test that it has started, without answering its input. */
    fclose(fopen("ready", "w"));
    while (read(0, buffer, sizeof buffer) > 0)
        work(number);
}

static char *touch(void)
{
    char *memory = mmap(NULL, (number + 100) << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long i = 0; i < number << 20; i += 4096)
        memory[i] = 1;
    return memory;
}

static void touch_thrice(void)
{
    for (int i = 0; i < 3; i++)
        munmap(touch(), (number + 100) << 20);
}

static void touch_heap(void)
{
    for (int i = 0; i < 3; i++) {
        volatile char *memory = sbrk(number << 20);
        for (long at = 0; at < number << 20; at += 4096)
            memory[at] = 1;
        sbrk(-(number << 20));
    }
}

static void touch_and_die(void)
{
    touch();
    work(20);
    raise(SIGKILL);
}

static void touch_statics(void)
{
    static volatile char statics[32 << 20];
    for (long i = 0; i < number << 20; i += 4096)
        statics[i] = statics[i] + 1;
}

static void touch_and_fork(void)
{
    touch();
    if (fork() == 0)
        touch();
    wait(NULL);
}

static void read_zeroes(void)
{
    static char *memory; /* held until the program ends */
    memory = malloc(number << 20);
    FILE *zeroes = fopen("/dev/zero", "r");
    for (long i = 0; i < number << 20; i += 4096)
        if (read(fileno(zeroes), memory + i, 4096) < 0)
            exit(1);
}

int main(int argc, char **argv)
{
#define CASE(function)                                                                                                 \
    {                                                                                                                  \
#function, function                                                                                            \
    }
    static const struct {
        const char *name;
        void (*function)(void);
    } cases[] = {CASE(worker),
                 CASE(equal),
                 CASE(crowd),
                 CASE(phases),
                 CASE(big_lock),
                 CASE(small_lock),
                 CASE(barriers),
                 CASE(child),
                 CASE(pipeline),
                 CASE(turns),
                 CASE(socket_turns),
                 CASE(poll_flag),
                 CASE(poll_child),
                 CASE(timed_join),
                 CASE(background),
                 CASE(bursts),
                 CASE(fixed_sleeps),
                 CASE(deadlines),
                 CASE(remainders),
                 CASE(timer_file),
                 CASE(alarms),
                 CASE(surge),
                 CASE(region),
                 CASE(threaded_region),
                 CASE(regions_in_a_loop),
                 CASE(mixed_regions),
                 CASE(regions_in_turn),
                 CASE(overlapping_regions),
                 CASE(pool_regions),
                 CASE(brief_regions),
                 CASE(branchless_regions),
                 CASE(cpu_clocks),
                 CASE(many_messages),
                 CASE(file_lock),
                 CASE(priority_timeout),
                 CASE(iterations),
                 CASE(parallel_iterations),
                 CASE(service),
                 CASE(drain),
                 CASE(touch_thrice),
                 CASE(touch_heap),
                 CASE(touch_and_die),
                 CASE(touch_statics),
                 CASE(touch_and_fork),
                 CASE(read_zeroes)};
    number = argc > 2 ? atol(argv[2]) : 0;
    period = argc > 3 ? atol(argv[3]) * 1000 : period;
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].function();
            return 0;
        }
    }
    return 2;
}
