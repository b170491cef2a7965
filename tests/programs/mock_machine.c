/* mock_machine.c: preloaded, it shows calibration a machine of a test's choosing, however busy the real one is.
 *
 * A file under MOCK_MACHINE takes the place of the one of /proc or /sys. The wall clock follows the thread's CPU time,
 * as on an idle machine, but runs twice as fast for the first MOCK_BUSY_SECONDS of that. */
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int open(const char *file, int oflag, ...)
{
    va_list rest;
    va_start(rest, oflag);
    mode_t mode = oflag & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    char mock[PATH_MAX];
    snprintf(mock, sizeof mock, "%s%s", getenv("MOCK_MACHINE"), file);
    if ((strncmp(file, "/proc/", 6) == 0 || strncmp(file, "/sys/", 5) == 0) && access(mock, F_OK) == 0)
        file = mock;
    return (int)syscall(SYS_openat, AT_FDCWD, file, oflag, mode);
}
int open64(const char *file, int oflag, ...) __attribute__((alias("open")));

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    if (clock_id != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock_id, tp);
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, tp);
    const char *setting = getenv("MOCK_BUSY_SECONDS");
    double seconds = (double)tp->tv_sec + 1e-9 * (double)tp->tv_nsec, busy = setting ? strtod(setting, NULL) : 0;
    seconds += 1 + (seconds < busy ? seconds : busy);
    tp->tv_sec = (time_t)seconds;
    tp->tv_nsec = (long)(1e9 * (seconds - (double)tp->tv_sec));
    return 0;
}
