#include "plugin/accounts/uses.h"

#include <glib.h>

enum { NUMBERS = 512 };

#define COSTS(operation, use)                                                                                          \
    {                                                                                                                  \
        BF_KERNEL_##operation, BF_USE_##use, BF_FORM_PLAIN                                                             \
    }
#define DOES(use, form)                                                                                                \
    {                                                                                                                  \
        BF_NO_OPERATION, BF_USE_##use, BF_FORM_##form                                                                  \
    }

static const struct bf_call_use unlisted = COSTS(HEAVY_CALL, NONE);

static const struct {
    struct bf_call_use use;
    const char *names;
} calls[] = {
    {DOES(NONE, PLAIN), "getpid getppid gettid getuid geteuid getgid getegid getuid32 geteuid32 getgid32 getegid32 "
                        "getpgrp umask set_tid_address set_robust_list rseq arch_prctl clone fork execve execveat "
                        "exit exit_group"},
    {DOES(VFORK, PLAIN), "vfork"},
    {COSTS(LIGHT_CALL, NONE), "dup fcntl fcntl64 lseek _llseek rt_sigprocmask sigprocmask sigaltstack getcpu"},
    {COSTS(LIGHT_CALL, CLOSE), "close"},
    {COSTS(LIGHT_CALL, REPLACE), "dup2 dup3"},
    {COSTS(HEAVY_CALL, CLOSE_RANGE), "close_range"},
    {COSTS(LIGHT_CALL, CONTROL), "prctl"},
    {COSTS(PATH, NONE),
     "stat lstat stat64 lstat64 access faccessat faccessat2 readlink readlinkat chdir statfs statfs64 "
     "getxattr lgetxattr listxattr llistxattr chmod fchmodat chown chown32 fchownat utimensat"},
    {DOES(STATUS_AT, PLAIN), "newfstatat fstatat64 statx"},
    {COSTS(OPEN, OPEN), "open"},
    {COSTS(OPEN, OPEN_AT), "openat"},
    {COSTS(OPEN, NONE), "openat2 socket socketpair pipe pipe2 epoll_create epoll_create1 eventfd eventfd2 "
                        "timerfd_create signalfd signalfd4 memfd_create inotify_init inotify_init1"},
    {COSTS(NAME_CHANGE, NONE),
     "creat unlink unlinkat rename renameat renameat2 mkdir mkdirat rmdir link linkat symlink "
     "symlinkat mknod mknodat"},
    {COSTS(FILE_WRITE, NONE), "truncate truncate64 ftruncate ftruncate64 fallocate"},
    {DOES(READ, PLAIN), "read readv recv"},
    {DOES(READ, OFFSET), "pread64"},
    {DOES(READ, HALVES), "preadv preadv2"},
    {DOES(READ, ADDRESS), "recvfrom"},
    {DOES(READ, MESSAGE), "recvmsg"},
    {DOES(READ, MESSAGES), "recvmmsg recvmmsg_time64"},
    {DOES(WRITE, PLAIN), "write writev send vmsplice"},
    {DOES(WRITE, OFFSET), "pwrite64"},
    {DOES(WRITE, HALVES), "pwritev"},
    {DOES(WRITE, FLAGS), "pwritev2"},
    {DOES(WRITE, ADDRESS), "sendto"},
    {DOES(WRITE, MESSAGE), "sendmsg"},
    {DOES(WRITE, MESSAGES), "sendmmsg"},
    {DOES(SPLICE, PLAIN), "splice copy_file_range"},
    {DOES(SENDFILE, PLAIN), "sendfile sendfile64"},
    {DOES(TEE, PLAIN), "tee"},
    {COSTS(PATH, LIST), "getdents getdents64"},
    {COSTS(HEAVY_CALL, RANDOM), "getrandom"},
    {COSTS(LIGHT_CALL, SYNC), "fsync fdatasync"},
    {COSTS(LIGHT_CALL, SYNC_ALL), "sync syncfs"},
    {COSTS(HEAVY_CALL, SYNC_MAPPING), "msync"},
    {COSTS(MAPPING, MAP), "mmap mmap2"},
    {COSTS(MAPPING, NONE), "munmap mremap mprotect madvise brk shmat shmdt"},
    {COSTS(HEAVY_CALL, BIND), "bind listen"},
    {COSTS(HEAVY_CALL, CONNECT), "connect"},
    {COSTS(HEAVY_CALL, ACCEPT), "accept accept4"},
    {COSTS(POLL, NONE), "epoll_wait epoll_pwait epoll_pwait2"},
    {COSTS(POLL, POLL), "poll ppoll ppoll_time64"},
    {COSTS(POLL, SELECT), "select _newselect pselect6 pselect6_time64"},
    {COSTS(SIGNAL, NONE), "rt_sigreturn sigreturn"},
    {COSTS(CLOCK_CALL, NONE), "clock_gettime clock_gettime64"},
};

static struct bf_call_use by_number[NUMBERS];

void bf_uses_init(void)
{
    for (int number = 0; number < NUMBERS; number++)
        by_number[number] = unlisted;
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_auto(GStrv) names = g_strsplit(calls[i].names, " ", -1);
        for (char **name = names; *name; name++) {
            int number = bf_call_number(*name);
            if (number >= 0 && number < NUMBERS)
                by_number[number] = calls[i].use;
        }
    }
}

struct bf_call_use bf_use_of(int64_t number)
{
    return number >= 0 && number < NUMBERS ? by_number[number] : unlisted;
}
