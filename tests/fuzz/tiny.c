/* A program whose trace is small enough to fuzz: it is linked without libc's start-up code. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void start(void)
{
    static volatile float values[512];
    const long child = syscall(SYS_clone, 17 /* SIGCHLD */, 0, 0, 0, 0);
    for (unsigned i = 0; i < 300; i++)
        values[i * 37 % 512] += i & 4 ? values[i] * 3 : 1;
    if (child > 0)
        syscall(SYS_wait4, child, NULL, 0, NULL);
    else
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 5000000}, NULL);
    syscall(SYS_exit_group, 0);
    __builtin_trap();
}
