#include "record/leftovers.h"

#include "record/processes.h"

#include <sys/wait.h>
#include <unistd.h>

static void add_ticks(struct timeval *time, gint64 ticks)
{
    gint64 microseconds = time->tv_usec + ticks * G_USEC_PER_SEC / sysconf(_SC_CLK_TCK);
    *time = (struct timeval){time->tv_sec + microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC};
}

static void add_process(const struct bf_process *process, struct bf_leftovers *leftovers)
{
    const gint64 *fields = process->fields;
    add_ticks(&leftovers->usage.ru_utime, fields[BF_STAT_USER_TICKS] + fields[BF_STAT_CHILDREN_USER_TICKS]);
    add_ticks(&leftovers->usage.ru_stime, fields[BF_STAT_SYSTEM_TICKS] + fields[BF_STAT_CHILDREN_SYSTEM_TICKS]);
    leftovers->usage.ru_minflt += fields[BF_STAT_MINOR_FAULTS] + fields[BF_STAT_MINOR_FAULTS + 1];
    leftovers->usage.ru_majflt += fields[BF_STAT_MAJOR_FAULTS] + fields[BF_STAT_MAJOR_FAULTS + 1];
    enum bf_activity activity = bf_process_activity(process->id);
    bool alive = activity != BF_ACTIVITY_ENDED;
    leftovers->active |= activity == BF_ACTIVITY_WORKING;
    leftovers->count += alive;
    leftovers->mid_job |= alive && fields[BF_STAT_PARENT] != getpid() && fields[BF_STAT_SESSION] == getsid(0);
}

struct bf_leftovers bf_leftovers_survey(void)
{
    struct bf_leftovers leftovers = {0};
    if (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) < 0)
        return leftovers;
    g_autoptr(GArray) processes = bf_process_descendants(getpid(), 0);
    for (guint i = 0; i < processes->len; i++)
        add_process(&g_array_index(processes, struct bf_process, i), &leftovers);
    return leftovers;
}
