/* syscalls.h: what each of the program's system calls means to the plugin. */
#pragma once

#include "plugin/guest.h"

struct bf_system_call {
    int64_t number;
    uint64_t arguments[6];
};

enum bf_call_kind {
    BF_CALL_PLAIN,
    BF_CALL_COPY, /* returns the bytes that it moved, and never waits */
    BF_CALL_READ,
    BF_CALL_WRITE,
    BF_CALL_SEND_MANY, /* returns the messages that it wrote */
    BF_CALL_FCNTL,
    BF_CALL_WAIT, /* for whatever the arguments name */
    BF_CALL_CONNECT,
    BF_CALL_POLL,
    BF_CALL_PAUSE,
    BF_CALL_SLEEP,
    BF_CALL_CLOCK_SLEEP,
    BF_CALL_FUTEX,
    BF_CALL_WAIT4,
    BF_CALL_WAITID,
    BF_CALL_CLOCK,
    BF_CALL_SET_TIMER,
    BF_CALL_SET_TIMERFD,
    BF_CALL_ACCESS,
    BF_CALL_ACCESS_AT,
    BF_CALL_PIPE,
    BF_CALL_FORK,
    BF_CALL_CLONE,
    BF_CALL_EXEC,
    BF_CALL_EXIT,
    BF_CALL_EXIT_GROUP,
    BF_CALL_MMAP, /* this and the rest change the memory map */
    BF_CALL_MUNMAP,
    BF_CALL_MREMAP,
    BF_CALL_MPROTECT,
    BF_CALL_MADVISE,
    BF_CALL_BRK,
    BF_CALL_MLOCK,
    BF_CALL_MLOCK2,
    BF_CALL_MUNLOCK,
    BF_CALL_MLOCKALL,
    BF_CALL_MUNLOCKALL,
    BF_CALL_SHMAT,
    BF_CALL_SHMDT
};

enum bf_time_form { BF_TIME_NONE, BF_TIME_MILLISECONDS, BF_TIME_TIMEVAL, BF_TIME_TIMESPEC, BF_TIME_TIMESPEC64 };

struct bf_call_meaning {
    uint8_t kind;      /* enum bf_call_kind */
    uint8_t time_form; /* enum bf_time_form */
    uint8_t argument;  /* which one has the time or points to it; of an exec, which has the path */
};

/* Learns the architecture's numbers. Until then every call is plain. */
void bf_system_calls_init(enum bf_isa isa);
int bf_call_number(const char *name); /* negative if the architecture lacks it */
char *bf_call_name(int64_t number);   /* NULL if it has none; free it with g_free */
struct bf_call_meaning bf_call_meaning_of(int64_t number);
/* The call's time in nanoseconds. Negative if it has none, or that cannot be read. */
int64_t bf_call_time(const struct bf_guest *guest, const struct bf_system_call *call, struct bf_call_meaning meaning);

static inline bool bf_call_failed(int64_t result)
{
    return result < 0 && result > -4096;
}
