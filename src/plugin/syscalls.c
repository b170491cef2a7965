#include "plugin/syscalls.h"

#include <glib.h>
#include <seccomp.h>

enum { NUMBERS = 512 };

static const struct {
    enum bf_call_kind kind;
    const char *names;
} calls[] = {
    {BF_CALL_SPLICE, "splice sendfile sendfile64 tee vmsplice"},
    {BF_CALL_WAIT, "poll ppoll ppoll_time64 select _newselect pselect6 pselect6_time64 epoll_wait epoll_pwait pause "
                   "rt_sigsuspend nanosleep clock_nanosleep clock_nanosleep_time64 futex futex_time64 sched_yield"},
    {BF_CALL_CLOCK, "clock_gettime clock_gettime64"},
    {BF_CALL_TIME_OF_DAY, "gettimeofday time"},
    {BF_CALL_CLOSE, "close"},
    {BF_CALL_REPLACE, "dup2 dup3"},
    {BF_CALL_DISTURB, "close_range shutdown semctl msgctl"},
    {BF_CALL_ACCESS, "access"},
    {BF_CALL_ACCESS_AT, "faccessat faccessat2"},
    {BF_CALL_FORK, "fork vfork"},
    {BF_CALL_CLONE, "clone"},
    {BF_CALL_EXEC, "execve"},
    {BF_CALL_EXEC_AT, "execveat"},
    {BF_CALL_EXIT, "exit"},
    {BF_CALL_EXIT_GROUP, "exit_group"},
    {BF_CALL_MMAP, "mmap mmap2"},
    {BF_CALL_MUNMAP, "munmap"},
    {BF_CALL_MREMAP, "mremap"},
    {BF_CALL_MPROTECT, "mprotect"},
    {BF_CALL_MADVISE, "madvise"},
    {BF_CALL_BRK, "brk"},
    {BF_CALL_MLOCK, "mlock"},
    {BF_CALL_MLOCK2, "mlock2"},
    {BF_CALL_MUNLOCK, "munlock"},
    {BF_CALL_MLOCKALL, "mlockall"},
    {BF_CALL_MUNLOCKALL, "munlockall"},
    {BF_CALL_SHMAT, "shmat"},
    {BF_CALL_SHMDT, "shmdt"},
};

static uint8_t by_number[NUMBERS];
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
                by_number[number] = calls[i].kind;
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

enum bf_call_kind bf_call_kind_of(int64_t number)
{
    return number >= 0 && number < NUMBERS ? by_number[number] : BF_CALL_PLAIN;
}
