#include "plugin/syscalls.h"

#include <glib.h>
#include <seccomp.h>

enum { NUMBERS = 512 };
#define UNTIMED BF_TIME_NONE, 0

static const struct {
    struct bf_call_meaning meaning;
    const char *names;
} calls[] = {
    {{BF_CALL_COPY, UNTIMED}, "getdents64 getrandom copy_file_range"},
    {{BF_CALL_READ, UNTIMED}, "read readv pread64 preadv preadv2 recv recvfrom recvmsg splice"},
    {{BF_CALL_WRITE, UNTIMED}, "write writev pwrite64 pwritev pwritev2 send sendto sendmsg sendfile sendfile64"},
    {{BF_CALL_WAIT, UNTIMED},
     "accept accept4 ioctl flock msgrcv semop semtimedop semtimedop_time64 mq_timedreceive mq_timedreceive_time64 "
     "msgsnd mq_timedsend mq_timedsend_time64 recvmmsg recvmmsg_time64 io_getevents"},
    {{BF_CALL_SEND_MANY, UNTIMED}, "sendmmsg"},
    {{BF_CALL_FCNTL, UNTIMED}, "fcntl fcntl64"},
    {{BF_CALL_CONNECT, UNTIMED}, "connect"},
    {{BF_CALL_POLL, BF_TIME_MILLISECONDS, 2}, "poll"},
    {{BF_CALL_POLL, BF_TIME_TIMESPEC, 2}, "ppoll"},
    {{BF_CALL_POLL, BF_TIME_TIMESPEC64, 2}, "ppoll_time64"},
    {{BF_CALL_POLL, BF_TIME_TIMEVAL, 4}, "select _newselect"},
    {{BF_CALL_POLL, BF_TIME_TIMESPEC, 4}, "pselect6"},
    {{BF_CALL_POLL, BF_TIME_TIMESPEC64, 4}, "pselect6_time64"},
    {{BF_CALL_POLL, BF_TIME_MILLISECONDS, 3}, "epoll_wait epoll_pwait"},
    {{BF_CALL_POLL, BF_TIME_TIMESPEC64, 3}, "epoll_pwait2"},
    {{BF_CALL_PAUSE, UNTIMED}, "pause rt_sigsuspend"},
    {{BF_CALL_PAUSE, BF_TIME_TIMESPEC, 2}, "rt_sigtimedwait"},
    {{BF_CALL_PAUSE, BF_TIME_TIMESPEC64, 2}, "rt_sigtimedwait_time64"},
    {{BF_CALL_SLEEP, BF_TIME_TIMESPEC, 0}, "nanosleep"},
    {{BF_CALL_CLOCK_SLEEP, BF_TIME_TIMESPEC, 2}, "clock_nanosleep"},
    {{BF_CALL_CLOCK_SLEEP, BF_TIME_TIMESPEC64, 2}, "clock_nanosleep_time64"},
    {{BF_CALL_FUTEX, BF_TIME_TIMESPEC, 3}, "futex"},
    {{BF_CALL_FUTEX, BF_TIME_TIMESPEC64, 3}, "futex_time64"},
    {{BF_CALL_WAIT4, UNTIMED}, "wait4"},
    {{BF_CALL_WAITID, UNTIMED}, "waitid"},
    {{BF_CALL_CLOCK, BF_TIME_TIMESPEC, 1}, "clock_gettime"},
    {{BF_CALL_CLOCK, BF_TIME_TIMESPEC64, 1}, "clock_gettime64"},
    {{BF_CALL_CLOCK, BF_TIME_TIMEVAL, 0}, "gettimeofday"},
    {{BF_CALL_SET_TIMER, BF_TIME_TIMEVAL, 1}, "setitimer"},
    {{BF_CALL_SET_TIMER, BF_TIME_TIMESPEC, 2}, "timer_settime"},
    {{BF_CALL_SET_TIMER, BF_TIME_TIMESPEC64, 2}, "timer_settime64"},
    {{BF_CALL_SET_TIMERFD, BF_TIME_TIMESPEC, 2}, "timerfd_settime"},
    {{BF_CALL_SET_TIMERFD, BF_TIME_TIMESPEC64, 2}, "timerfd_settime64"},
    {{BF_CALL_ACCESS, UNTIMED}, "access"},
    {{BF_CALL_ACCESS_AT, UNTIMED}, "faccessat faccessat2"},
    {{BF_CALL_PIPE, UNTIMED}, "pipe pipe2"},
    {{BF_CALL_FORK, UNTIMED}, "fork vfork"},
    {{BF_CALL_CLONE, UNTIMED}, "clone"},
    {{BF_CALL_EXEC, UNTIMED}, "execve"},
    {{BF_CALL_EXEC, BF_TIME_NONE, 1}, "execveat"},
    {{BF_CALL_EXIT, UNTIMED}, "exit"},
    {{BF_CALL_EXIT_GROUP, UNTIMED}, "exit_group"},
    {{BF_CALL_MMAP, UNTIMED}, "mmap mmap2"},
    {{BF_CALL_MUNMAP, UNTIMED}, "munmap"},
    {{BF_CALL_MREMAP, UNTIMED}, "mremap"},
    {{BF_CALL_MPROTECT, UNTIMED}, "mprotect"},
    {{BF_CALL_MADVISE, UNTIMED}, "madvise"},
    {{BF_CALL_BRK, UNTIMED}, "brk"},
    {{BF_CALL_MLOCK, UNTIMED}, "mlock"},
    {{BF_CALL_MLOCK2, UNTIMED}, "mlock2"},
    {{BF_CALL_MUNLOCK, UNTIMED}, "munlock"},
    {{BF_CALL_MLOCKALL, UNTIMED}, "mlockall"},
    {{BF_CALL_MUNLOCKALL, UNTIMED}, "munlockall"},
    {{BF_CALL_SHMAT, UNTIMED}, "shmat"},
    {{BF_CALL_SHMDT, UNTIMED}, "shmdt"},
};

static struct bf_call_meaning by_number[NUMBERS];
static uint32_t abi;

void bf_system_calls_init(enum bf_isa isa)
{
    abi = bf_arch(isa)->syscall_abi;
    memset(by_number, 0, sizeof by_number);
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_auto(GStrv) names = g_strsplit(calls[i].names, " ", -1);
        for (char **name = names; *name; name++) {
            int number = bf_call_number(*name);
            if (number >= 0 && number < NUMBERS)
                by_number[number] = calls[i].meaning;
        }
    }
}

int bf_call_number(const char *name)
{
    return seccomp_syscall_resolve_name_arch(abi, name);
}

char *bf_call_name(int64_t number)
{
    return number >= 0 && number < NUMBERS ? seccomp_syscall_resolve_num_arch(abi, (int)number) : NULL;
}

struct bf_call_meaning bf_call_meaning_of(int64_t number)
{
    return number >= 0 && number < NUMBERS ? by_number[number] : (struct bf_call_meaning){BF_CALL_PLAIN, UNTIMED};
}

int64_t bf_call_time(const struct bf_guest *guest, const struct bf_system_call *call, struct bf_call_meaning meaning)
{
    /* Past the year 2100, which serves as "for ever" and leaves room to add two such times. */
    const int64_t most_seconds = 4500000000;
    uint64_t argument = call->arguments[meaning.argument];
    if (meaning.time_form == BF_TIME_MILLISECONDS)
        return (int64_t)(int32_t)argument * 1000000;
    union {
        int32_t narrow[2];
        int64_t wide[2];
    } time;
    bool wide = meaning.time_form == BF_TIME_TIMESPEC64 || bf_guest_word_bytes(guest) == 8;
    if (meaning.time_form == BF_TIME_NONE || !argument ||
        !bf_guest_read(guest, argument, &time, wide ? sizeof time.wide : sizeof time.narrow))
        return -1;
    int64_t seconds = wide ? time.wide[0] : time.narrow[0], fraction = wide ? (int32_t)time.wide[1] : time.narrow[1];
    return CLAMP(seconds, -1, most_seconds) * 1000000000 + fraction * (meaning.time_form == BF_TIME_TIMEVAL ? 1000 : 1);
}
