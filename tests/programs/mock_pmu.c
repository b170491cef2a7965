/* A library to preload into boardfit where there is no PMU. Each hardware event becomes the kernel's task clock, so
 * it counts one for each nanosecond and is inherited as a real one is. With MOCK_PMU_ERRNO set, each open fails so. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>

static int refusal;

/* The recorded command must not load it. */
__attribute__((constructor)) static void read_environment(void)
{
    const char *text = getenv("MOCK_PMU_ERRNO");
    refusal = text ? (int)strtol(text, NULL, 10) : 0;
    unsetenv("LD_PRELOAD");
}

long syscall(long number, ...)
{
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long words[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, long); // NOLINT(clang-analyzer-valist.Uninitialized): wrong after a first file
    va_end(list);
    if (number != SYS_perf_event_open)
        return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    if (refusal) {
        errno = refusal;
        return -1;
    }
    struct perf_event_attr attr = *(struct perf_event_attr *)words[0];
    if (attr.type != PERF_TYPE_SOFTWARE) {
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config = PERF_COUNT_SW_TASK_CLOCK;
    }
    long event = real(number, &attr, words[1], words[2], words[3], words[4]);
    /* boardfit tries a counter on a short loop of its own, which may have more instructions than nanoseconds. */
    for (clock_t end = clock() + CLOCKS_PER_SEC / 1000; (int)words[1] == 0 && clock() < end;)
        continue;
    return event;
}
