#include "plugin/kernel/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/sem.h>
#include <sys/syscall.h>

/* The same call in a form that does not block. */
struct trial {
    long arguments[6];
    long would_block; /* its result then */
    bool is_stuck;    /* nothing on the board is due, ever */
};

static bool try_call(struct bf_wait *wait)
{
    struct bf_host_call *call = (struct bf_host_call *)wait;
    struct trial *trial = call->detail;
    const struct bf_actor *actor = call->task->actor;
    call->result = bf_host_call_try(call, trial->arguments);
    if (call->result != trial->would_block)
        return true;
    return trial->is_stuck = call->number == SYS_fcntl && actor->state == BF_ACTOR_BLOCKED &&
                             !actor->prod.moment.thread && bf_task_turns(call->task)->wait_end == BF_NEVER;
}

static bool may_wait_for_semaphores(const struct sembuf *operations, size_t count)
{
    for (size_t i = 0; operations && i < count; i++)
        if (operations[i].sem_op <= 0 && !(operations[i].sem_flg & IPC_NOWAIT))
            return true;
    return false;
}

static bool add_flag(long *argument, long flag)
{
    bool lacked = !(*argument & flag);
    *argument |= flag;
    return lacked;
}

/* False if the call does not block as it is. */
static bool prepare(struct bf_host_call *call, struct trial *trial)
{
    static const struct timespec no_time;
    const long *a = call->arguments;
    long *changed = memcpy(trial->arguments, a, sizeof trial->arguments);
    trial->would_block = -EAGAIN;
    switch (call->number) {
    case SYS_flock:
        return add_flag(&changed[1], LOCK_NB);
    case SYS_fcntl:
        changed[1] = (int)a[1] == F_SETLKW ? F_SETLK : F_OFD_SETLK;
        return (int)a[1] == F_SETLKW || (int)a[1] == F_OFD_SETLKW;
    case SYS_msgsnd:
        return add_flag(&changed[3], IPC_NOWAIT);
    case SYS_msgrcv:
        trial->would_block = -ENOMSG;
        return add_flag(&changed[4], IPC_NOWAIT);
    case SYS_semtimedop:
        changed[3] = (long)&no_time;
        return may_wait_for_semaphores((struct sembuf *)a[1], a[2]) &&
               bf_host_call_set_timeout(call, (struct timespec *)a[3]);
    default:
        changed[4] = (long)&no_time;
        trial->would_block = -ETIMEDOUT;
        return bf_host_call_set_deadline(call, CLOCK_REALTIME, (struct timespec *)a[4]);
    }
}

long bf_lock_call(struct bf_host_call *call)
{
    const int command = (int)call->arguments[1];
    bool locks = call->number != SYS_fcntl || command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
                 command == F_OFD_SETLKW;
    if (!call->task->actor || !locks)
        return bf_host_call_make(call);
    bf_task_attend(call->task, BF_BETWEEN_BLOCKS, BF_LEAST_SLACK);
    struct trial trial = {0};
    call->detail = &trial;
    call->wait.attempt = try_call;
    call->wait.interests = BF_EVENT_LOCK;
    call->wait.is_unsure = call->wait.lookout.is_blind = true;
    bool is_system_v = call->number == SYS_semtimedop || call->number == SYS_msgsnd || call->number == SYS_msgrcv;
    long result = prepare(call, &trial)
                      ? bf_host_call_wait(call, trial.would_block, is_system_v ? BF_INTERRUPTS : BF_MAY_RESTART)
                      : bf_host_call_make(call);
    /* The kernel finds a deadlock only among those who wait in it. */
    if (trial.is_stuck)
        result = bf_host_call_make(call);
    if (result >= 0)
        bf_task_announce(call->task, BF_EVENT_LOCK, BF_NO_PROCESS);
    return result;
}
