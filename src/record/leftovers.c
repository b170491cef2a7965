#include "record/leftovers.h"

#include "util/kernel_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The numbers that follow the state in /proc/PID/stat. Each figure is followed by that of the reaped children. */
enum { PARENT, SESSION = 2, MINOR_FAULTS = 6, MAJOR_FAULTS = 8, USER_TICKS = 10, SYSTEM_TICKS = 12, FIELDS = 14 };

struct task {
    pid_t id;
    char state; /* 0 if it has gone */
    long fields[FIELDS];
};

static struct task read_task(const char *folder, const char *id)
{
    struct task task = {.id = (pid_t)strtol(id, NULL, 10)};
    g_autofree char *text = task.id > 0 ? bf_kernel_text("%s/%s/stat", folder, id) : NULL;
    char *at = text ? g_strrstr(text, ") ") : NULL;
    if (!at || !at[2])
        return task;
    task.state = at[2];
    at += 3;
    for (int field = 0; field < FIELDS; field++)
        task.fields[field] = strtol(at, &at, 10);
    return task;
}

static GArray *read_tasks(const char *folder)
{
    GArray *tasks = g_array_new(FALSE, FALSE, sizeof(struct task));
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *id; entries && (id = g_dir_read_name(entries));) {
        struct task task = read_task(folder, id);
        if (task.state)
            g_array_append_val(tasks, task);
    }
    return tasks;
}

static void add_ticks(struct timeval *time, long ticks)
{
    gint64 microseconds = time->tv_usec + (gint64)ticks * G_USEC_PER_SEC / sysconf(_SC_CLK_TCK);
    *time = (struct timeval){time->tv_sec + microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC};
}

static void add_process(const struct task *process, struct bf_leftovers *leftovers)
{
    const long *fields = process->fields;
    add_ticks(&leftovers->usage.ru_utime, fields[USER_TICKS] + fields[USER_TICKS + 1]);
    add_ticks(&leftovers->usage.ru_stime, fields[SYSTEM_TICKS] + fields[SYSTEM_TICKS + 1]);
    leftovers->usage.ru_minflt += fields[MINOR_FAULTS] + fields[MINOR_FAULTS + 1];
    leftovers->usage.ru_majflt += fields[MAJOR_FAULTS] + fields[MAJOR_FAULTS + 1];
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", process->id);
    g_autoptr(GArray) threads = read_tasks(folder);
    bool alive = false;
    for (guint i = 0; i < threads->len; i++) {
        char state = g_array_index(threads, struct task, i).state;
        alive |= state != 'Z';
        leftovers->active |= state == 'R' || state == 'D';
    }
    leftovers->count += alive;
    leftovers->mid_job |= alive && fields[PARENT] != getpid() && fields[SESSION] == getsid(0);
}

struct bf_leftovers bf_leftovers_survey(void)
{
    struct bf_leftovers leftovers = {0};
    if (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) < 0)
        return leftovers;
    g_autoptr(GArray) processes = read_tasks("/proc");
    g_autoptr(GHashTable) family = g_hash_table_new(NULL, NULL);
    g_hash_table_add(family, GINT_TO_POINTER(getpid()));
    /* Ids wrap round, so a child may be listed before its parent. */
    for (guint known = 0; known < g_hash_table_size(family);) {
        known = g_hash_table_size(family);
        for (guint i = 0; i < processes->len; i++) {
            const struct task *process = &g_array_index(processes, struct task, i);
            if (g_hash_table_contains(family, GINT_TO_POINTER(process->fields[PARENT])) &&
                g_hash_table_add(family, GINT_TO_POINTER(process->id)))
                add_process(process, &leftovers);
        }
    }
    return leftovers;
}
