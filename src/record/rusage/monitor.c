#include "record/rusage/monitor.h"

#include "record/accelerator.h"
#include "record/perf/ring.h"
#include "record/processes.h"
#include "record/rusage/file_watch.h"
#include "record/rusage/memory_watch.h"
#include "record/rusage/traffic_watch.h"
#include "util/kernel_file.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* What a forked child may still touch between the first poll and its exec. */
#define EXEC_SLACK_BYTES (1024.0 * 1024)
/* Each costly scan gets one part in COST_RATIO of the run, and reads at most MOST_ENTRIES threads or files of a
 * process. */
enum { COST_RATIO = 200, MOST_ENTRIES = 256 };

struct schedstat {
    double running_ns, queued_ns;
    double running_before_ns, queued_before_ns; /* the monitor joined */
    double waits, waits_before;                 /* only of a process that it joined, since rusage has any other's */
};

struct io_totals {
    double moved_bytes, stored_bytes, loaded_bytes;
};

struct bf_monitor {
    GPtrArray *fork_rings; /* if NULL, new process ids are looked up in /proc */
    pid_t last_pid;
    GHashTable *alive;      /* a set of process ids */
    GHashTable *schedstats; /* thread id to struct schedstat, as last seen */
    GPtrArray *warnings;
    struct bf_memory_watch memory;
    struct bf_file_watch files;
    struct bf_traffic_watch *traffic;
    unsigned processes, threads;
    bool has_joined;
    bool missed_some; /* so both counts are lower bounds */
    double peak_bytes;
    double inherited_bytes; /* boardfit's own pages, which the fork may hold before its exec */
    struct io_totals io_before;
    gint64 next_memory_scan, next_task_scan;
};

static double bytes_in(pid_t pid, const char *file, const char *key)
{
    g_autofree char *text = bf_kernel_text("/proc/%d/%s", pid, file);
    return 1024 * bf_field_number(text, key);
}

/* A process's figures include those of the children that it has waited for, and a thread's do not. */
static struct io_totals own_io(void)
{
    g_autofree char *io = bf_kernel_text("/proc/self/io"), *polling = bf_kernel_text("/proc/thread-self/io");
    const double polled_bytes = bf_known_or(bf_field_number(polling, "rchar") + bf_field_number(polling, "wchar"), 0);
    return (struct io_totals){bf_field_number(io, "rchar") + bf_field_number(io, "wchar") - polled_bytes,
                              bf_field_number(io, "write_bytes") - bf_field_number(io, "cancelled_write_bytes"),
                              bf_field_number(io, "read_bytes")};
}

static void count_task(pid_t process, pid_t thread, struct bf_monitor *monitor)
{
    monitor->threads++;
    if (process != thread)
        return;
    monitor->processes++;
    g_hash_table_add(monitor->alive, GINT_TO_POINTER(process));
}

/* The kernel's notice of each thread and process that the command starts, however short its life. */
static const struct perf_event_attr fork_events = {.config = PERF_COUNT_SW_DUMMY, .task = 1};

static void count_fork(const void *record, void *monitor)
{
    struct {
        struct perf_event_header header;
        pid_t process, parent_process, thread;
    } task;
    memcpy(&task, record, sizeof task);
    count_task(task.process, task.thread, monitor);
}

static struct bf_monitor *new_monitor(GPtrArray *fork_rings, pid_t last_pid)
{
    struct bf_monitor *monitor = g_new(struct bf_monitor, 1);
    *monitor = (struct bf_monitor){.fork_rings = fork_rings,
                                   .last_pid = last_pid,
                                   .alive = g_hash_table_new(NULL, NULL),
                                   .schedstats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                   .warnings = bf_warnings_new(),
                                   .traffic = bf_traffic_watch_new(),
                                   .peak_bytes = BF_UNKNOWN,
                                   .io_before = own_io()};
    return monitor;
}

struct bf_monitor *bf_monitor_new(pid_t pid)
{
    struct bf_monitor *monitor = new_monitor(bf_rings_open(fork_events, pid, true), pid);
    monitor->inherited_bytes = bytes_in(getpid(), "status", "VmRSS"); /* with the rings mapped */
    count_task(pid, pid, monitor);
    return monitor;
}

void bf_monitor_free(struct bf_monitor *monitor)
{
    if (!monitor)
        return;
    g_clear_pointer(&monitor->fork_rings, g_ptr_array_unref);
    g_hash_table_unref(monitor->alive);
    g_hash_table_unref(monitor->schedstats);
    g_ptr_array_unref(monitor->warnings);
    bf_file_watch_clear(&monitor->files);
    bf_traffic_watch_free(monitor->traffic);
    g_free(monitor);
}

static void look_up(struct bf_monitor *monitor, pid_t thread)
{
    g_autofree char *status = bf_kernel_text("/proc/%d/status", thread);
    if (!status) {
        monitor->missed_some = true; /* it has gone, and may have been the command's */
        return;
    }
    pid_t process = (pid_t)bf_known_or(bf_field_number(status, "Tgid"), 0);
    pid_t creator = process == thread ? (pid_t)bf_known_or(bf_field_number(status, "PPid"), 0) : process;
    if (g_hash_table_contains(monitor->alive, GINT_TO_POINTER(creator)))
        count_task(process, thread, monitor);
}

/* Debian's and Ubuntu's kernels, and containers, refuse users the perf events that report forks. Ids are handed out in
 * order, so only those since the last poll can be new. */
static void look_up_new_ids(struct bf_monitor *monitor)
{
    pid_t newest = bf_process_newest_id();
    monitor->missed_some |= newest < monitor->last_pid; /* they wrapped round */
    for (pid_t thread = monitor->last_pid + 1; thread <= newest; thread++)
        look_up(monitor, thread);
    monitor->last_pid = newest;
}

static gboolean note_peak_or_forget(void *process, void *value G_GNUC_UNUSED, void *context)
{
    struct bf_monitor *monitor = context;
    double peak_bytes = bytes_in(GPOINTER_TO_INT(process), "status", "VmHWM");
    monitor->peak_bytes = fmax(monitor->peak_bytes, peak_bytes);
    return !bf_known(peak_bytes);
}

/* Calls `visit` for each live process, unless the last such scan was too recent for its cost. */
static void scan(const struct bf_monitor *monitor, gint64 *next_time, GHFunc visit, void *context)
{
    gint64 now = g_get_monotonic_time();
    if (now < *next_time)
        return;
    clock_t start = clock(); /* on a busy machine, wall time would put the next scan off for seconds */
    g_hash_table_foreach(monitor->alive, visit, context);
    *next_time = now + (gint64)COST_RATIO * (clock() - start) * G_USEC_PER_SEC / CLOCKS_PER_SEC;
}

static void add_pss(void *process, void *value G_GNUC_UNUSED, void *sum_bytes)
{
    *(double *)sum_bytes += bf_known_or(bytes_in(GPOINTER_TO_INT(process), "smaps_rollup", "Pss"), 0);
}

static void poll_processes(struct bf_monitor *monitor)
{
    if (monitor->fork_rings)
        monitor->missed_some |= !bf_rings_read(monitor->fork_rings, PERF_RECORD_FORK, count_fork, monitor);
    else
        look_up_new_ids(monitor);
    g_hash_table_foreach_remove(monitor->alive, note_peak_or_forget, monitor);
    /* The stages of a pipeline need their memory at the same time. A page that they share counts once. */
    double sum_bytes = 0;
    if (g_hash_table_size(monitor->alive) > 1)
        scan(monitor, &monitor->next_memory_scan, add_pss, &sum_bytes);
    if (sum_bytes > 0)
        monitor->peak_bytes = fmax(monitor->peak_bytes, sum_bytes);
    bf_memory_watch_poll(&monitor->memory, monitor->alive);
}

static void read_schedstat(struct bf_monitor *monitor, const char *folder, const char *thread)
{
    g_autofree char *text = bf_kernel_text("%s/%s/schedstat", folder, thread);
    if (!text)
        return;
    char *rest = NULL;
    struct schedstat *times = g_hash_table_lookup(monitor->schedstats, thread);
    if (!times)
        g_hash_table_insert(monitor->schedstats, g_strdup(thread), times = g_new0(struct schedstat, 1));
    times->running_ns = fmax(g_ascii_strtod(text, &rest) - times->running_before_ns, 0);
    times->queued_ns = fmax(g_ascii_strtod(rest, NULL) - times->queued_before_ns, 0);
    g_autofree char *status = monitor->has_joined ? bf_kernel_text("%s/%s/status", folder, thread) : NULL;
    times->waits = fmax(bf_field_number(status, "voluntary_ctxt_switches") - times->waits_before, times->waits);
}

static void check_open_file(struct bf_monitor *monitor, const char *folder, const char *descriptor)
{
    g_autofree char *link = g_build_filename(folder, descriptor, NULL), *path = g_file_read_link(link, NULL);
    if (path && g_str_has_prefix(path, "/dev/"))
        bf_accelerator_check_device(monitor->warnings, path);
    else if (path && g_path_is_absolute(path))
        bf_file_watch_note(&monitor->files, link);
    else if (path)
        bf_traffic_watch_note(monitor->traffic, link, path);
}

static void for_each_entry(struct bf_monitor *monitor, int process, const char *name,
                           void (*visit)(struct bf_monitor *monitor, const char *folder, const char *entry))
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/%s", process, name);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    const char *entry = NULL;
    for (int seen = 0; entries && seen < MOST_ENTRIES && (entry = g_dir_read_name(entries)); seen++)
        visit(monitor, folder, entry);
}

static void read_threads_and_files(void *process, void *value G_GNUC_UNUSED, void *monitor)
{
    for_each_entry(monitor, GPOINTER_TO_INT(process), "task", read_schedstat);
    for_each_entry(monitor, GPOINTER_TO_INT(process), "fd", check_open_file);
}

static void start_from_now(void *thread G_GNUC_UNUSED, void *value, void *context G_GNUC_UNUSED)
{
    struct schedstat *times = value;
    *times = (struct schedstat){
        .running_before_ns = times->running_ns, .queued_before_ns = times->queued_ns, .waits_before = times->waits};
}

struct bf_monitor *bf_monitor_join(const GArray *processes, unsigned threads, pid_t newest)
{
    struct bf_monitor *monitor = new_monitor(NULL, newest);
    monitor->has_joined = true;
    for (guint i = 0; i < processes->len; i++) {
        pid_t pid = g_array_index(processes, struct bf_process, i).id;
        count_task(pid, pid, monitor);
    }
    monitor->threads = MAX(monitor->threads, threads);
    g_hash_table_foreach(monitor->alive, read_threads_and_files, monitor);
    g_hash_table_foreach(monitor->schedstats, start_from_now, NULL);
    return monitor;
}

GHashTable *bf_monitor_processes(const struct bf_monitor *monitor)
{
    return monitor->alive;
}

void bf_monitor_poll(struct bf_monitor *monitor)
{
    poll_processes(monitor);
    scan(monitor, &monitor->next_task_scan, read_threads_and_files, monitor);
    bf_traffic_watch_poll(monitor->traffic);
}

/* What ran unseen is taken to have queued like the rest. Unknown if under a tenth of the CPU time was seen. */
static double queued_seconds(const struct bf_monitor *monitor, double cpu_seconds)
{
    struct schedstat seen = {0};
    g_autoptr(GList) threads = g_hash_table_get_values(monitor->schedstats);
    for (const GList *thread = threads; thread; thread = thread->next) {
        seen.running_ns += ((struct schedstat *)thread->data)->running_ns;
        seen.queued_ns += ((struct schedstat *)thread->data)->queued_ns;
    }
    double scale = 1e9 * cpu_seconds / seen.running_ns;
    return scale < 10 ? 1e-9 * seen.queued_ns * fmax(scale, 1) : BF_UNKNOWN;
}

/* Both stay unknown if most of the CPU time went unseen, as when each request has a process of its own. */
static void sum_joined_threads(const struct bf_monitor *monitor, double *figures)
{
    const double cpu_seconds = figures[BF_FIGURE_CPU_SECONDS];
    double most_ns = 0, seen_ns = 0, waits = 0;
    g_autoptr(GList) threads = g_hash_table_get_values(monitor->schedstats);
    for (const GList *thread = threads; thread; thread = thread->next) {
        const struct schedstat *times = thread->data;
        most_ns = fmax(most_ns, times->running_ns);
        seen_ns += times->running_ns;
        waits += times->waits;
    }
    if (!(1e-9 * seen_ns > cpu_seconds / 2))
        return;
    figures[BF_FIGURE_BUSIEST_THREAD_SECONDS] = cpu_seconds * (most_ns / seen_ns);
    figures[BF_FIGURE_WAITS] = waits;
}

void bf_monitor_finish(struct bf_monitor *monitor, const struct rusage *usage, struct bf_profile *profile)
{
    double *figures = profile->figures;
    if (usage) {
        const struct io_totals io = own_io();
        figures[BF_FIGURE_IO_BYTES] = io.moved_bytes - monitor->io_before.moved_bytes;
        /* The two readings include each other. */
        if (figures[BF_FIGURE_IO_BYTES] < 0)
            figures[BF_FIGURE_IO_BYTES] = 0;
        /* Deleting what another program wrote cancels writes too. */
        const double stored_bytes = io.stored_bytes - monitor->io_before.stored_bytes;
        figures[BF_FIGURE_STORED_BYTES] = stored_bytes < 0 ? 0 : stored_bytes;
        figures[BF_FIGURE_LOADED_BYTES] = io.loaded_bytes - monitor->io_before.loaded_bytes;
        figures[BF_FIGURE_WAITS] = (double)usage->ru_nvcsw;
    } else {
        g_hash_table_foreach(monitor->alive, read_threads_and_files, monitor);
        sum_joined_threads(monitor, figures);
    }
    figures[BF_FIGURE_QUEUED_SECONDS] = queued_seconds(monitor, figures[BF_FIGURE_CPU_SECONDS]);
    poll_processes(monitor);
    figures[BF_FIGURE_PROCESSES] = monitor->processes;
    figures[BF_FIGURE_THREADS] = monitor->threads;
    /* ru_maxrss misses nothing, but it survives exec: it is the program's own only if it exceeds the fork's. */
    double reported_bytes = usage ? 1024.0 * (double)usage->ru_maxrss : BF_UNKNOWN;
    if (reported_bytes > monitor->inherited_bytes + EXEC_SLACK_BYTES || !bf_known(monitor->peak_bytes))
        monitor->peak_bytes = fmax(monitor->peak_bytes, reported_bytes);
    figures[BF_FIGURE_PEAK_RSS_BYTES] = monitor->peak_bytes;
    bf_memory_watch_finish(&monitor->memory, profile);
    bf_file_watch_finish(&monitor->files, profile);
    bf_traffic_watch_finish(monitor->traffic, profile);

    bf_warnings_extend(profile->warnings, monitor->warnings);
    /* Other programs' threads come and go among the ids that a joined monitor looks up. */
    bool seen_enough = !usage && bf_known(figures[BF_FIGURE_BUSIEST_THREAD_SECONDS]);
    if (monitor->missed_some && !seen_enough)
        bf_warn(profile->warnings, BF_WARNING_THREADS_MISSED);
}
