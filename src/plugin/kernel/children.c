#include "plugin/kernel/children.h"

#include "plugin/log/hub.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

struct bf_process_record *bf_process_record_of(const struct bf_task *task, pid_t pid)
{
    const struct bf_pid *entry = &bf_task_hub(task)->pids[(uint32_t)pid % BF_PIDS];
    return entry->pid == pid
               ? bf_arena_at(task->process->setting.arena, entry->process, sizeof(struct bf_process_record))
               : NULL;
}

static void take_in(struct bf_host_call *call, struct bf_process_record *child, struct rusage *usage)
{
    int64_t time = child->usage.cpu_time + child->usage.children_time;
    if (usage) {
        usage->ru_utime = bf_timeval_of(time);
        usage->ru_stime = (struct timeval){0};
    }
    if (kill(child->pid, 0) == 0)
        return;
    call->task->process->record->usage.children_time += time;
    /* One that was killed could not say so itself. */
    bf_hub_lock(bf_task_hub(call->task));
    bf_hub_retire(bf_task_hub(call->task), &child->usage);
    bf_hub_unlock(bf_task_hub(call->task));
}

static bool try_wait(struct bf_wait *wait)
{
    struct bf_host_call *call = (struct bf_host_call *)wait;
    const bool by_id = call->number == SYS_waitid;
    long arguments[6];
    siginfo_t unwanted, *info = by_id && call->arguments[2] ? (siginfo_t *)call->arguments[2] : &unwanted;
    memcpy(arguments, call->arguments, sizeof arguments);
    arguments[2] = by_id ? (long)info : arguments[2];
    arguments[by_id ? 3 : 2] |= WNOHANG;
    call->result = bf_host_call_try(call, arguments);
    pid_t pid = call->result < 0 ? 0 : by_id ? info->si_pid : (pid_t)call->result;
    struct bf_process_record *child = pid > 0 ? bf_process_record_of(call->task, pid) : NULL;
    if (child) {
        /* What an untraced program took is the world's doing. */
        wait->cause = child->next_program ? (struct bf_moment){0} : child->usage.latest;
        take_in(call, child, (struct rusage *)arguments[by_id ? 4 : 3]);
    }
    return pid > 0 || call->result < 0 || (call->arguments[by_id ? 3 : 2] & WNOHANG);
}

long bf_child_wait_call(struct bf_host_call *call)
{
    if (!call->task->actor)
        return bf_host_call_make(call);
    bf_task_attend(call->task, BF_BETWEEN_BLOCKS, BF_LEAST_SLACK);
    call->wait.attempt = try_wait;
    call->wait.interests = BF_EVENT_CHILD;
    call->wait.may_be_outside = bf_task_turns(call->task)->meets_outside;
    call->wait.lookout.is_blind = true;
    return bf_host_call_wait(call, 0, BF_MAY_RESTART);
}
