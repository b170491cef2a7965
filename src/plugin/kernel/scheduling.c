#include "plugin/kernel/scheduling.h"

#include "plugin/board/cpus.h"
#include "plugin/board/waits.h"
#include "plugin/log/hub.h"
#include "plugin/workarounds/imports.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>

enum { HIGHEST_PRIORITY = 99 };
/* A thread that yields again and again, with no more than this between, is waiting for another. */
enum { YIELD_INSTRUCTIONS = 2000, YIELD_NANOSECONDS = 10000 };
enum { EARNEST_YIELDS = 3, SHORTEST_NAP = 2000, LONGEST_NAP = 200000 };

/* The start of the kernel's struct sched_attr. */
struct attributes {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
};

static long get_affinity(struct bf_task *task, const struct bf_actor *actor, size_t bytes, uint64_t *mask)
{
    const unsigned cpus = task->process->board.hardware->cpus;
    const size_t needed = (cpus + 63) / 64 * sizeof *mask;
    if (bytes < needed)
        return -EINVAL;
    bf_task_hub(task)->asked |= BF_ASKED_CPUS;
    for (unsigned first = 0; first < cpus; first += 64)
        mask[first / 64] = actor->affinity & UINT64_MAX >> (64 - MIN(cpus - first, 64));
    return (long)needed;
}

/* It may have to move, or to make another give way. */
static void place(struct bf_task *task, struct bf_actor *actor, uint64_t affinity, int policy, int priority)
{
    struct bf_live_board *board = &task->process->board;
    bf_task_settle(task);
    bf_hub_lock(bf_task_hub(task));
    bool moves = actor->state == BF_ACTOR_READY && (actor->cpu < 0 || !(affinity >> actor->cpu % 64 & 1));
    if (moves)
        bf_cpus_leave(board, actor);
    actor->affinity = affinity;
    actor->policy = policy;
    actor->priority = priority;
    if (moves)
        bf_cpus_take(board, actor);
    board->turns->attention = true;
    bf_hub_unlock(bf_task_hub(task));
}

static long set_affinity(struct bf_task *task, struct bf_actor *actor, size_t bytes, const uint8_t *mask)
{
    const unsigned cpus = task->process->board.hardware->cpus;
    uint64_t affinity = 0;
    for (unsigned cpu = 0; cpu < cpus && cpu / 8 < bytes; cpu++)
        affinity |= (uint64_t)(mask[cpu / 8] >> cpu % 8 & 1) << cpu % 64;
    if (!affinity)
        return -EINVAL;
    place(task, actor, affinity == UINT64_MAX >> (64 - MIN(cpus, 64)) ? BF_ANY_CPU : affinity, actor->policy,
          actor->priority);
    return 0;
}

/* Whoever deploys a program that asks for real-time priority will see that it is allowed. */
static long set_policy(struct bf_task *task, struct bf_actor *actor, int policy, int priority)
{
    policy &= ~SCHED_RESET_ON_FORK;
    bool is_real_time = policy == SCHED_FIFO || policy == SCHED_RR;
    if (policy < 0 || policy > SCHED_DEADLINE || priority < is_real_time ||
        priority > (is_real_time ? HIGHEST_PRIORITY : 0))
        return -EINVAL;
    place(task, actor, actor->affinity, policy, policy == SCHED_DEADLINE ? HIGHEST_PRIORITY : priority);
    return 0;
}

static long answer(struct bf_task *task, struct bf_actor *actor, long number, const long *a)
{
    struct attributes *attributes = (struct attributes *)a[1];
    const int priority = actor->policy == SCHED_DEADLINE ? 0 : actor->priority;
    switch (number) {
    case SYS_sched_getaffinity:
        return get_affinity(task, actor, (unsigned)a[1], (uint64_t *)a[2]);
    case SYS_sched_setaffinity:
        return set_affinity(task, actor, (unsigned)a[1], (const uint8_t *)a[2]);
    case SYS_sched_setscheduler:
        return set_policy(task, actor, (int)a[1], *(const int *)a[2]);
    case SYS_sched_setparam:
        return set_policy(task, actor, actor->policy, *(const int *)a[1]);
    case SYS_sched_setattr:
        return set_policy(task, actor, (int)attributes->policy, (int)attributes->priority);
    case SYS_sched_getscheduler:
        return actor->policy;
    case SYS_sched_getparam:
        *(int *)a[1] = priority;
        return 0;
    default:
        memset(attributes, 0, (unsigned)a[2]);
        attributes->size = (unsigned)a[2];
        attributes->policy = actor->policy;
        attributes->priority = priority;
        return 0;
    }
}

bool bf_scheduling_call(struct bf_task *task, long number, const long *arguments, long *result)
{
    struct bf_actor *actor;
    switch (number) {
    case SYS_getcpu:
        for (int i = 0; i < 2; i++)
            if (arguments[i])
                *(unsigned *)arguments[i] = i == 0 ? task->actor->last_cpu : 0;
        *result = 0;
        return true;
    case SYS_sched_getaffinity:
    case SYS_sched_setaffinity:
    case SYS_sched_setscheduler:
    case SYS_sched_setparam:
    case SYS_sched_setattr:
    case SYS_sched_getscheduler:
    case SYS_sched_getparam:
    case SYS_sched_getattr:
        actor = (pid_t)arguments[0] ? bf_turns_find(bf_task_turns(task), (pid_t)arguments[0]) : task->actor;
        if (actor)
            *result = answer(task, actor, number, arguments);
        return actor;
    default:
        return false;
    }
}

/* Whether any other thread will do more than yield. */
static bool has_someone_to_await(struct bf_task *task)
{
    struct bf_turns *turns = bf_task_turns(task);
    for (unsigned i = 0; i < turns->count; i++) {
        const struct bf_actor *actor = bf_turns_actor(turns, i);
        bool is_idle = actor->state == BF_ACTOR_BLOCKED && !actor->may_be_outside &&
                       MIN(actor->prodded_at, MIN(actor->until, actor->alarm)) == BF_NEVER;
        if (actor != task->actor && !is_idle && actor->cpu_time >= actor->yields_until)
            return true;
    }
    return false;
}

static int own_sched_yield(void)
{
    struct bf_task *task = bf_own_task;
    if (!bf_task_is_on_board(task))
        return sched_yield();
    bf_task_leave_host(task);
    struct bf_yielding *yielding = &task->yielding;
    int64_t now = bf_task_settle(task);
    if (task->thread->instructions - yielding->position > YIELD_INSTRUCTIONS)
        *yielding = (struct bf_yielding){.since = now};
    yielding->position = task->thread->instructions;
    task->signals_at_call = task->signals;
    bool is_earnest = task->actor && ++yielding->count > EARNEST_YIELDS;
    if (is_earnest)
        task->actor->yields_until = task->actor->cpu_time + YIELD_NANOSECONDS;
    if (is_earnest && has_someone_to_await(task)) {
        int64_t nap = CLAMP((now - yielding->since) / 4, SHORTEST_NAP, LONGEST_NAP);
        bf_task_wait(task, &(struct bf_wait){.deadline = now + nap, .is_yield = true});
    } else if (task->actor) {
        bf_hub_lock(bf_task_hub(task));
        bf_cpus_yield(&task->process->board, task->actor);
        bf_hub_unlock(bf_task_hub(task));
        bf_task_attend(task, BF_BETWEEN_BLOCKS, is_earnest ? YIELD_NANOSECONDS : 0);
    }
    return 0;
}

void bf_scheduling_start(void)
{
    BF_REPLACE_IMPORT(sched_yield, own_sched_yield);
}
