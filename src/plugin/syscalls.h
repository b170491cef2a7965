/* syscalls.h: what each of the program's system calls means to the plugin. */
#pragma once

#include "plugin/guest.h"

struct bf_system_call {
    int64_t number;
    uint64_t arguments[6];
};

enum bf_call_kind {
    BF_CALL_PLAIN,
    BF_CALL_SPLICE, /* moves bytes between descriptors */
    BF_CALL_WAIT,   /* for a time or for other threads, and does nothing else */
    BF_CALL_CLOCK,  /* reads the one that its first argument names */
    BF_CALL_TIME_OF_DAY,
    BF_CALL_CLOSE,
    BF_CALL_REPLACE, /* closes its second argument */
    BF_CALL_DISTURB, /* may end waits for any descriptor or lock */
    BF_CALL_ACCESS,
    BF_CALL_ACCESS_AT,
    BF_CALL_FORK,
    BF_CALL_CLONE,
    BF_CALL_EXEC,
    BF_CALL_EXEC_AT,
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

/* Learns the architecture's numbers. Until then every call is plain. */
void bf_system_calls_init(enum bf_isa isa);
int bf_call_number(const char *name); /* negative if the architecture lacks it */
char *bf_call_name(int64_t number);   /* NULL if it has none; free it with g_free */
enum bf_call_kind bf_call_kind_of(int64_t number);

static inline bool bf_call_failed(int64_t result)
{
    return result < 0 && result > -4096;
}
