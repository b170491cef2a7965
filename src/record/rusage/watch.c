#include "record/rusage/watch.h"

#include "diag/warnings.h"
#include "record/run_check.h"
#include "util/kernel_file.h"

#include <stdlib.h>

/* Looking is given one part in this many of the run, and takes in at most so many threads or files of a process. */
enum { COST_RATIO = 200, MOST_ENTRIES = 256 };

struct schedule {
    double running_ns, queued_ns;
};

struct bf_watch {
    GHashTable *threads; /* id to struct schedule, as last seen */
    GPtrArray *warnings;
    double io_bytes_before;
    gint64 next_time;
};

/* A process's figures include those of the children that it has waited for. */
static double own_io_bytes(void)
{
    g_autofree char *io = bf_kernel_text("/proc/self/io");
    return bf_field_number(io, "rchar") + bf_field_number(io, "wchar");
}

struct bf_watch *bf_watch_new(void)
{
    struct bf_watch *watch = g_new(struct bf_watch, 1);
    *watch = (struct bf_watch){.threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                               .warnings = bf_warnings_new(),
                               .io_bytes_before = own_io_bytes()};
    return watch;
}

void bf_watch_free(struct bf_watch *watch)
{
    g_hash_table_unref(watch->threads);
    g_ptr_array_unref(watch->warnings);
    g_free(watch);
}

static void look_at_thread(struct bf_watch *watch, const char *folder, const char *thread)
{
    g_autofree char *text = bf_kernel_text("%s/%s/schedstat", folder, thread);
    if (!text)
        return;
    char *rest = NULL;
    struct schedule *schedule = g_new(struct schedule, 1);
    schedule->running_ns = g_ascii_strtod(text, &rest);
    schedule->queued_ns = g_ascii_strtod(rest, NULL);
    g_hash_table_insert(watch->threads, g_strdup(thread), schedule);
}

static void look_at_file(struct bf_watch *watch, const char *folder, const char *descriptor)
{
    g_autofree char *link = g_build_filename(folder, descriptor, NULL), *path = g_file_read_link(link, NULL);
    if (path && g_str_has_prefix(path, "/dev/"))
        bf_run_check_accelerator(watch->warnings, path);
}

static void look_in(struct bf_watch *watch, int process, const char *name,
                    void (*look)(struct bf_watch *watch, const char *folder, const char *entry))
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/%s", process, name);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    const char *entry = NULL;
    for (int seen = 0; entries && seen < MOST_ENTRIES && (entry = g_dir_read_name(entries)); seen++)
        look(watch, folder, entry);
}

static void look_at_process(void *process, void *value G_GNUC_UNUSED, void *watch)
{
    look_in(watch, GPOINTER_TO_INT(process), "task", look_at_thread);
    look_in(watch, GPOINTER_TO_INT(process), "fd", look_at_file);
}

void bf_watch_look(struct bf_watch *watch, GHashTable *processes)
{
    gint64 now = g_get_monotonic_time();
    if (now < watch->next_time)
        return;
    /* In CPU time, since on a busy machine the look itself queues. */
    clock_t start = clock();
    g_hash_table_foreach(processes, look_at_process, watch);
    watch->next_time = now + (gint64)(COST_RATIO * 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC);
}

static void add_schedule(void *thread G_GNUC_UNUSED, void *value, void *context)
{
    const struct schedule *schedule = value;
    struct schedule *sum = context;
    sum->running_ns += schedule->running_ns;
    sum->queued_ns += schedule->queued_ns;
}

void bf_watch_finish(const struct bf_watch *watch, struct bf_profile *profile)
{
    struct schedule seen = {0};
    g_hash_table_foreach(watch->threads, add_schedule, &seen);
    /* What ran unseen is taken to have queued like the rest. Too small a sample of it says nothing. */
    double unseen_factor = 1e9 * profile->figures[BF_FIGURE_CPU_SECONDS] / seen.running_ns;
    if (unseen_factor < 10)
        profile->figures[BF_FIGURE_QUEUED_SECONDS] = 1e-9 * seen.queued_ns * fmax(unseen_factor, 1);
    profile->figures[BF_FIGURE_IO_BYTES] = own_io_bytes() - watch->io_bytes_before;
    bf_warnings_extend(profile->warnings, watch->warnings);
}
