#include "record/processes.h"

#include "util/kernel_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct bf_process read_task(const char *folder, pid_t id)
{
    struct bf_process task = {.id = id};
    g_autofree char *text = id > 0 ? bf_kernel_text("%s/%d/stat", folder, id) : NULL;
    char *at = text ? g_strrstr(text, ") ") : NULL;
    if (!at || !at[2])
        return task;
    task.state = at[2];
    at += 3;
    for (int field = 0; field < BF_STAT_FIELDS; field++)
        task.fields[field] = g_ascii_strtoll(at, &at, 10);
    return task;
}

static GArray *read_tasks(const char *folder)
{
    GArray *tasks = g_array_new(FALSE, FALSE, sizeof(struct bf_process));
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *id; entries && (id = g_dir_read_name(entries));) {
        struct bf_process task = read_task(folder, (pid_t)strtol(id, NULL, 10));
        if (task.state)
            g_array_append_val(tasks, task);
    }
    return tasks;
}

struct bf_process bf_process_read(pid_t id)
{
    return read_task("/proc", id);
}

enum bf_activity bf_process_activity(pid_t id)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", id);
    g_autoptr(GArray) threads = read_tasks(folder);
    enum bf_activity activity = BF_ACTIVITY_ENDED;
    for (guint i = 0; i < threads->len; i++) {
        char state = g_array_index(threads, struct bf_process, i).state;
        if (state == 'R' || state == 'D')
            return BF_ACTIVITY_WORKING;
        if (state != 'Z' && state != 'X')
            activity = BF_ACTIVITY_RESTING;
    }
    return activity;
}

GArray *bf_process_descendants(pid_t root, pid_t except)
{
    GArray *descendants = g_array_new(FALSE, FALSE, sizeof(struct bf_process));
    g_autoptr(GArray) processes = read_tasks("/proc");
    g_autoptr(GHashTable) family = g_hash_table_new(NULL, NULL);
    g_hash_table_add(family, GINT_TO_POINTER(root));
    /* Ids wrap round, so a child may be listed before its parent. */
    for (guint known = 0; known < g_hash_table_size(family);) {
        known = g_hash_table_size(family);
        for (guint i = 0; i < processes->len; i++) {
            const struct bf_process *process = &g_array_index(processes, struct bf_process, i);
            pid_t parent = (pid_t)process->fields[BF_STAT_PARENT];
            if (process->id != except && g_hash_table_contains(family, GINT_TO_POINTER(parent)) &&
                g_hash_table_add(family, GINT_TO_POINTER(process->id)))
                g_array_append_vals(descendants, process, 1);
        }
    }
    return descendants;
}

GArray *bf_process_family(pid_t root)
{
    GArray *family = bf_process_descendants(root, getpid());
    struct bf_process process = bf_process_read(root);
    return process.state ? g_array_prepend_val(family, process) : family;
}

static int busiest_first(const void *a, const void *b)
{
    const gint64 *left = ((const struct bf_process *)a)->fields, *right = ((const struct bf_process *)b)->fields;
    return (left[BF_STAT_USER_TICKS] < right[BF_STAT_USER_TICKS]) -
           (left[BF_STAT_USER_TICKS] > right[BF_STAT_USER_TICKS]);
}

GArray *bf_process_threads(const GArray *processes)
{
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(struct bf_process));
    for (guint i = 0; i < processes->len; i++) {
        g_autofree char *folder = g_strdup_printf("/proc/%d/task", g_array_index(processes, struct bf_process, i).id);
        g_autoptr(GArray) own = read_tasks(folder);
        g_array_append_vals(threads, own->data, own->len);
    }
    g_array_sort(threads, busiest_first);
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (guint i = 0; i < threads->len; i++)
        g_array_append_val(ids, g_array_index(threads, struct bf_process, i).id);
    return ids;
}

pid_t bf_process_newest_id(void)
{
    g_autofree char *load = bf_kernel_text("/proc/loadavg");
    const char *last = load ? strrchr(load, ' ') : NULL;
    return last ? (pid_t)strtol(last, NULL, 10) : 0;
}
