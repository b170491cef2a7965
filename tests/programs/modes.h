/* modes.h: the frame of a program with many modes. Usage: PROGRAM MODE [NUMBER]. */
#pragma once

#define _GNU_SOURCE 1
#include "../../include/boardfit.h"

#include <errno.h>
#include <fcntl.h>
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
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND 1000000LL
#define SECOND 1000000000LL

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
/* Begins the definition of a function that the command line can name. */
#define MODE(function)                                                                                                 \
    static void function(void);                                                                                        \
    __attribute__((constructor)) static void offer_##function(int argc, char **argv)                                   \
    {                                                                                                                  \
        if (argc > 1 && strcmp(argv[1], #function) == 0)                                                               \
            chosen = function;                                                                                         \
    }                                                                                                                  \
    static void function(void)

static void (*chosen)(void);
static char **arguments;
static long number;
static pthread_t threads[256];
static int started;

_Noreturn static inline void fail(const char *condition, int line)
{
    fprintf(stderr, "line %d: not %s (%s)\n", line, condition, strerror(errno));
    _exit(1);
}

/* A unit is about a million instructions. */
__attribute__((noinline, unused)) static void work(double units)
{
    unsigned value = 1;
    for (long i = (long)(units * 250000); i > 0; i--) {
        value = value * 33 + 7;
        __asm__ volatile("" : "+r"(value));
    }
}

static inline void *run(void *function)
{
    ((void (*)(void))function)();
    return NULL;
}

static inline void start(void (*function)(void))
{
    REQUIRE(pthread_create(&threads[started++], NULL, run, (void *)function) == 0);
}

static inline void join(void)
{
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

static inline void in_threads(int count, void (*function)(void))
{
    for (int i = 0; i < count; i++)
        start(function);
    join();
}

static inline pid_t in_child(void (*function)(void))
{
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        function();
        _exit(0);
    }
    return child;
}

/* Returns its status, as a shell gives it. */
static inline int reap(pid_t child)
{
    int status;
    REQUIRE(waitpid(child, &status, 0) > 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static inline void *shared_memory(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

/* Touches `number` MiB of a mapping that is 100 MiB larger. */
static inline char *touch(void)
{
    char *memory = mmap(NULL, (number + 100) << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long i = 0; i < number << 20; i += 4096)
        memory[i] = 1;
    return memory;
}

static inline int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    REQUIRE(clock_gettime(clock, &time) == 0);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline int64_t now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static inline struct timespec spec(int64_t time)
{
    return (struct timespec){time / SECOND, time % SECOND};
}

static inline void sleep_for(int64_t time)
{
    const struct timespec length = spec(time);
    nanosleep(&length, NULL);
}

static inline void sleep_until(int64_t time)
{
    const struct timespec deadline = spec(time);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
}

static inline void ignore(int signal)
{
    (void)signal;
}

static inline void handle(int signal, void (*handler)(int), int flags)
{
    REQUIRE(sigaction(signal, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL) == 0);
}

/* Tells the test a figure. */
static inline void say(const char *name, double value)
{
    dprintf(STDOUT_FILENO, "%s %.9f\n", name, value);
}

static inline void say_time(const char *name, int64_t time)
{
    say(name, (double)time / SECOND);
}

static inline void say_time_of(const char *name, void (*function)(void))
{
    const int64_t began = now();
    function();
    say_time(name, now() - began);
}

int main(int argc, char **argv)
{
    arguments = argv;
    number = argc > 2 ? atol(argv[2]) : 0;
    REQUIRE(chosen);
    chosen();
    return 0;
}
