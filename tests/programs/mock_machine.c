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

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    char mock[PATH_MAX];
    snprintf(mock, sizeof mock, "%s%s", getenv("MOCK_MACHINE"), path);
    if ((strncmp(path, "/proc/", 6) == 0 || strncmp(path, "/sys/", 5) == 0) && access(mock, F_OK) == 0)
        path = mock;
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, time);
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, time);
    const char *setting = getenv("MOCK_BUSY_SECONDS");
    double seconds = (double)time->tv_sec + 1e-9 * (double)time->tv_nsec, busy = setting ? strtod(setting, NULL) : 0;
    seconds += 1 + (seconds < busy ? seconds : busy);
    time->tv_sec = (time_t)seconds;
    time->tv_nsec = (long)(1e9 * (seconds - (double)time->tv_sec));
    return 0;
}
