#include "plugin/timeline/calls.h"

#include <glib.h>

enum { NUMBERS = 512, NONE = NUMBERS - 1 };
#define UNTIMED BF_TIME_NONE, 0

/* The numbers are those of Linux's asm/unistd.h. */
static const struct row {
    uint16_t x86_64, aarch64, arm;
    struct bf_call_meaning meaning;
} rows[] = {
    {217, 61, 217, {BF_CALL_COPY, UNTIMED}},                         /* getdents64 */
    {318, 278, 384, {BF_CALL_COPY, UNTIMED}},                        /* getrandom */
    {326, 285, 391, {BF_CALL_COPY, UNTIMED}},                        /* copy_file_range */
    {0, 63, 3, {BF_CALL_READ, UNTIMED}},                             /* read */
    {19, 65, 145, {BF_CALL_READ, UNTIMED}},                          /* readv */
    {17, 67, 180, {BF_CALL_READ, UNTIMED}},                          /* pread64 */
    {295, 69, 361, {BF_CALL_READ, UNTIMED}},                         /* preadv */
    {327, 286, 392, {BF_CALL_READ, UNTIMED}},                        /* preadv2 */
    {NONE, NONE, 291, {BF_CALL_READ, UNTIMED}},                      /* recv */
    {45, 207, 292, {BF_CALL_READ, UNTIMED}},                         /* recvfrom */
    {47, 212, 297, {BF_CALL_READ, UNTIMED}},                         /* recvmsg */
    {275, 76, 340, {BF_CALL_READ, UNTIMED}},                         /* splice */
    {1, 64, 4, {BF_CALL_WRITE, UNTIMED}},                            /* write */
    {20, 66, 146, {BF_CALL_WRITE, UNTIMED}},                         /* writev */
    {18, 68, 181, {BF_CALL_WRITE, UNTIMED}},                         /* pwrite64 */
    {296, 70, 362, {BF_CALL_WRITE, UNTIMED}},                        /* pwritev */
    {328, 287, 393, {BF_CALL_WRITE, UNTIMED}},                       /* pwritev2 */
    {NONE, NONE, 289, {BF_CALL_WRITE, UNTIMED}},                     /* send */
    {44, 206, 290, {BF_CALL_WRITE, UNTIMED}},                        /* sendto */
    {46, 211, 296, {BF_CALL_WRITE, UNTIMED}},                        /* sendmsg */
    {40, 71, 187, {BF_CALL_WRITE, UNTIMED}},                         /* sendfile */
    {NONE, NONE, 239, {BF_CALL_WRITE, UNTIMED}},                     /* sendfile64 */
    {43, 202, 285, {BF_CALL_WAIT, UNTIMED}},                         /* accept */
    {288, 242, 366, {BF_CALL_WAIT, UNTIMED}},                        /* accept4 */
    {16, 29, 54, {BF_CALL_WAIT, UNTIMED}},                           /* ioctl */
    {73, 32, 143, {BF_CALL_WAIT, UNTIMED}},                          /* flock */
    {70, 188, 302, {BF_CALL_WAIT, UNTIMED}},                         /* msgrcv */
    {65, 193, 298, {BF_CALL_WAIT, UNTIMED}},                         /* semop */
    {220, 192, 312, {BF_CALL_WAIT, UNTIMED}},                        /* semtimedop */
    {NONE, NONE, 420, {BF_CALL_WAIT, UNTIMED}},                      /* semtimedop_time64 */
    {243, 183, 277, {BF_CALL_WAIT, UNTIMED}},                        /* mq_timedreceive */
    {NONE, NONE, 419, {BF_CALL_WAIT, UNTIMED}},                      /* mq_timedreceive_time64 */
    {299, 243, 365, {BF_CALL_WAIT, UNTIMED}},                        /* recvmmsg */
    {NONE, NONE, 417, {BF_CALL_WAIT, UNTIMED}},                      /* recvmmsg_time64 */
    {208, 4, 245, {BF_CALL_WAIT, UNTIMED}},                          /* io_getevents */
    {42, 203, 283, {BF_CALL_CONNECT, UNTIMED}},                      /* connect */
    {7, NONE, 168, {BF_CALL_POLL, BF_TIME_MILLISECONDS, 2}},         /* poll */
    {271, 73, 336, {BF_CALL_POLL, BF_TIME_TIMESPEC, 2}},             /* ppoll */
    {NONE, NONE, 414, {BF_CALL_POLL, BF_TIME_TIMESPEC64, 2}},        /* ppoll_time64 */
    {23, NONE, NONE, {BF_CALL_POLL, BF_TIME_TIMEVAL, 4}},            /* select */
    {NONE, NONE, 142, {BF_CALL_POLL, BF_TIME_TIMEVAL, 4}},           /* _newselect */
    {270, 72, 335, {BF_CALL_POLL, BF_TIME_TIMESPEC, 4}},             /* pselect6 */
    {NONE, NONE, 413, {BF_CALL_POLL, BF_TIME_TIMESPEC64, 4}},        /* pselect6_time64 */
    {232, NONE, 252, {BF_CALL_POLL, BF_TIME_MILLISECONDS, 3}},       /* epoll_wait */
    {281, 22, 346, {BF_CALL_POLL, BF_TIME_MILLISECONDS, 3}},         /* epoll_pwait */
    {441, 441, 441, {BF_CALL_POLL, BF_TIME_TIMESPEC64, 3}},          /* epoll_pwait2 */
    {34, NONE, 29, {BF_CALL_PAUSE, UNTIMED}},                        /* pause */
    {130, 133, 179, {BF_CALL_PAUSE, UNTIMED}},                       /* rt_sigsuspend */
    {128, 137, 177, {BF_CALL_PAUSE, BF_TIME_TIMESPEC, 2}},           /* rt_sigtimedwait */
    {NONE, NONE, 421, {BF_CALL_PAUSE, BF_TIME_TIMESPEC64, 2}},       /* rt_sigtimedwait_time64 */
    {35, 101, 162, {BF_CALL_SLEEP, BF_TIME_TIMESPEC, 0}},            /* nanosleep */
    {230, 115, 265, {BF_CALL_CLOCK_SLEEP, BF_TIME_TIMESPEC, 2}},     /* clock_nanosleep */
    {NONE, NONE, 407, {BF_CALL_CLOCK_SLEEP, BF_TIME_TIMESPEC64, 2}}, /* clock_nanosleep_time64 */
    {202, 98, 240, {BF_CALL_FUTEX, BF_TIME_TIMESPEC, 3}},            /* futex */
    {NONE, NONE, 422, {BF_CALL_FUTEX, BF_TIME_TIMESPEC64, 3}},       /* futex_time64 */
    {61, 260, 114, {BF_CALL_WAIT4, UNTIMED}},                        /* wait4 */
    {247, 95, 280, {BF_CALL_WAITID, UNTIMED}},                       /* waitid */
    {228, 113, 263, {BF_CALL_CLOCK, BF_TIME_TIMESPEC, 1}},           /* clock_gettime */
    {NONE, NONE, 403, {BF_CALL_CLOCK, BF_TIME_TIMESPEC64, 1}},       /* clock_gettime64 */
    {96, 169, 78, {BF_CALL_CLOCK, BF_TIME_TIMEVAL, 0}},              /* gettimeofday */
    {38, 103, 104, {BF_CALL_SET_TIMER, BF_TIME_TIMEVAL, 1}},         /* setitimer */
    {223, 110, 258, {BF_CALL_SET_TIMER, BF_TIME_TIMESPEC, 2}},       /* timer_settime */
    {NONE, NONE, 409, {BF_CALL_SET_TIMER, BF_TIME_TIMESPEC64, 2}},   /* timer_settime64 */
    {286, 86, 353, {BF_CALL_SET_TIMERFD, BF_TIME_TIMESPEC, 2}},      /* timerfd_settime */
    {NONE, NONE, 411, {BF_CALL_SET_TIMERFD, BF_TIME_TIMESPEC64, 2}}, /* timerfd_settime64 */
    {21, NONE, 33, {BF_CALL_ACCESS, UNTIMED}},                       /* access */
    {269, 48, 334, {BF_CALL_ACCESS_AT, UNTIMED}},                    /* faccessat */
    {439, 439, 439, {BF_CALL_ACCESS_AT, UNTIMED}},                   /* faccessat2 */
    {22, NONE, 42, {BF_CALL_PIPE, UNTIMED}},                         /* pipe */
    {293, 59, 359, {BF_CALL_PIPE, UNTIMED}},                         /* pipe2 */
    {57, NONE, 2, {BF_CALL_FORK, UNTIMED}},                          /* fork */
    {58, NONE, 190, {BF_CALL_FORK, UNTIMED}},                        /* vfork */
    {56, 220, 120, {BF_CALL_CLONE, UNTIMED}},                        /* clone */
    {59, 221, 11, {BF_CALL_EXEC, UNTIMED}},                          /* execve */
    {322, 281, 387, {BF_CALL_EXEC, UNTIMED}},                        /* execveat */
    {60, 93, 1, {BF_CALL_EXIT, UNTIMED}},                            /* exit */
    {231, 94, 248, {BF_CALL_EXIT_GROUP, UNTIMED}},                   /* exit_group */
    {9, 222, NONE, {BF_CALL_MMAP, UNTIMED}},                         /* mmap */
    {NONE, NONE, 192, {BF_CALL_MMAP, UNTIMED}},                      /* mmap2 */
    {11, 215, 91, {BF_CALL_MUNMAP, UNTIMED}},                        /* munmap */
    {25, 216, 163, {BF_CALL_MREMAP, UNTIMED}},                       /* mremap */
    {10, 226, 125, {BF_CALL_MPROTECT, UNTIMED}},                     /* mprotect */
    {28, 233, 220, {BF_CALL_MADVISE, UNTIMED}},                      /* madvise */
    {12, 214, 45, {BF_CALL_BRK, UNTIMED}},                           /* brk */
};

static struct bf_call_meaning by_number[BF_ISA_COUNT][NUMBERS];

__attribute__((constructor)) static void index_rows(void)
{
    for (const struct row *row = rows; row < rows + G_N_ELEMENTS(rows); row++)
        by_number[BF_ISA_X86_64][row->x86_64] = by_number[BF_ISA_AARCH64][row->aarch64] =
            by_number[BF_ISA_ARM][row->arm] = row->meaning;
}

struct bf_call_meaning bf_call_meaning_of(enum bf_isa isa, int64_t number)
{
    return number >= 0 && number < NONE ? by_number[isa][number] : (struct bf_call_meaning){BF_CALL_PLAIN, UNTIMED};
}

int64_t bf_call_time(const struct bf_guest *guest, const struct bf_system_call *call, struct bf_call_meaning meaning)
{
    /* Past the year 2100, which serves as "for ever" and leaves room to add two such times. */
    const int64_t most_seconds = 4500000000;
    uint64_t argument = call->arguments[meaning.time_argument];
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
