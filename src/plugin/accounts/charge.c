#include "plugin/accounts/charge.h"

#include <sys/prctl.h>

static _Atomic bool has_chosen_slack;

void bf_charge(struct bf_task *task, enum bf_operation operation, uint64_t count)
{
    if (count == 0)
        return;
    struct bf_stretch *open = bf_log_open(&task->log);
    if (operation == BF_KERNEL_CALL)
        open->system_calls += count;
    else
        open->operations[operation] += count;
    if (operation == BF_KERNEL_FORK || operation == BF_KERNEL_EXEC)
        open->spawns += count;
    bf_task_charge(task, (double)count * bf_task_cluster(task)->kernel_ns[operation]);
}

/* QEMU passes the choice on, so the host's kernel knows each thread's. */
int64_t bf_timer_slack(const struct bf_task *task)
{
    int chosen = has_chosen_slack ? prctl(PR_GET_TIMERSLACK) : -1;
    return chosen >= 0 ? chosen : llround(bf_task_cluster(task)->kernel_ns[BF_KERNEL_TIMER_SLACK]);
}

void bf_timer_slack_note_choice(void)
{
    has_chosen_slack = true;
}
