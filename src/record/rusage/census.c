#include "record/rusage/census.h"

#include "record/rusage/births.h"
#include "util/figure.h"
#include "util/kernel_file.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* What a forked child may still touch between the census's first look and its exec. */
#define EXEC_SLACK_BYTES (1024.0 * 1024)
/* Adding up shared pages walks page tables, so it is given one part in this many of the run. */
enum { SHARING_COST_RATIO = 200 };

struct bf_census {
    struct bf_births *births; /* if NULL, new process ids are looked up in /proc */
    pid_t last_pid;
    GHashTable *alive; /* a set of process ids */
    struct bf_census_totals totals;
    double inherited_bytes; /* boardfit's own pages, which the fork may hold before its exec */
    gint64 next_sum_time;
};

static pid_t newest_pid(void)
{
    g_autofree char *load = bf_kernel_text("/proc/loadavg");
    const char *last = load ? strrchr(load, ' ') : NULL;
    return last ? (pid_t)strtol(last, NULL, 10) : 0;
}

static double bytes_in(pid_t pid, const char *file, const char *key)
{
    g_autofree char *text = bf_kernel_text("/proc/%d/%s", pid, file);
    return 1024 * bf_field_number(text, key);
}

static void count_birth(pid_t process, pid_t thread, void *context)
{
    struct bf_census *census = context;
    census->totals.threads++;
    if (process != thread)
        return;
    census->totals.processes++;
    g_hash_table_add(census->alive, GINT_TO_POINTER(process));
}

struct bf_census *bf_census_new(pid_t pid)
{
    struct bf_census *census = g_new0(struct bf_census, 1);
    census->births = bf_births_open(pid);
    census->last_pid = pid;
    census->alive = g_hash_table_new(NULL, NULL);
    census->totals = (struct bf_census_totals){.exact = true, .peak_bytes = BF_UNKNOWN};
    census->inherited_bytes = bytes_in(getpid(), "status", "VmRSS");
    count_birth(pid, pid, census);
    return census;
}

void bf_census_free(struct bf_census *census)
{
    if (!census)
        return;
    bf_births_close(census->births);
    g_hash_table_unref(census->alive);
    g_free(census);
}

static void look_up(struct bf_census *census, pid_t thread)
{
    g_autofree char *status = bf_kernel_text("/proc/%d/status", thread);
    if (!status) {
        census->totals.exact = false; /* it has gone, and may have been the command's */
        return;
    }
    pid_t process = (pid_t)bf_known_or(bf_field_number(status, "Tgid"), 0);
    pid_t creator = process == thread ? (pid_t)bf_known_or(bf_field_number(status, "PPid"), 0) : process;
    if (g_hash_table_contains(census->alive, GINT_TO_POINTER(creator)))
        count_birth(process, thread, census);
}

/* Debian's and Ubuntu's kernels, and containers, refuse users the perf events that report births. Ids are handed out
 * in order, so only those since the last look can be new. */
static void look_up_new_ids(struct bf_census *census)
{
    pid_t newest = newest_pid();
    if (newest < census->last_pid) /* they wrapped round */
        census->totals.exact = false;
    for (pid_t thread = census->last_pid + 1; thread <= newest; thread++)
        look_up(census, thread);
    census->last_pid = newest;
}

static void count_births(struct bf_census *census)
{
    if (census->births)
        census->totals.exact &= bf_births_read(census->births, count_birth, census);
    else
        look_up_new_ids(census);
}

static gboolean note_peak_or_forget(void *process, void *value G_GNUC_UNUSED, void *context)
{
    struct bf_census *census = context;
    double peak_bytes = bytes_in(GPOINTER_TO_INT(process), "status", "VmHWM");
    census->totals.peak_bytes = fmax(census->totals.peak_bytes, peak_bytes);
    return !bf_known(peak_bytes);
}

static void add_share(void *process, void *value G_GNUC_UNUSED, void *sum_bytes)
{
    *(double *)sum_bytes += bf_known_or(bytes_in(GPOINTER_TO_INT(process), "smaps_rollup", "Pss"), 0);
}

/* The stages of a pipeline need their memory at the same time. A page that they share counts once. */
static void note_sum(struct bf_census *census)
{
    gint64 start = g_get_monotonic_time();
    if (g_hash_table_size(census->alive) < 2 || start < census->next_sum_time)
        return;
    clock_t cpu_before = clock(); /* on a busy machine, wall time would put the next look off for seconds */
    double sum_bytes = 0;
    g_hash_table_foreach(census->alive, add_share, &sum_bytes);
    census->totals.peak_bytes = fmax(census->totals.peak_bytes, sum_bytes);
    census->next_sum_time =
        start + (gint64)SHARING_COST_RATIO * (clock() - cpu_before) * G_USEC_PER_SEC / CLOCKS_PER_SEC;
}

void bf_census_update(struct bf_census *census)
{
    count_births(census);
    g_hash_table_foreach_remove(census->alive, note_peak_or_forget, census);
    note_sum(census);
}

GHashTable *bf_census_processes(const struct bf_census *census)
{
    return census->alive;
}

struct bf_census_totals bf_census_finish(struct bf_census *census, const struct rusage *usage)
{
    bf_census_update(census);
    struct bf_census_totals totals = census->totals;
    totals.left_running = g_hash_table_size(census->alive);
    /* ru_maxrss misses nothing, but it survives exec: it is the program's own only if it exceeds the fork's. */
    double reported_bytes = 1024.0 * (double)usage->ru_maxrss;
    if (reported_bytes > census->inherited_bytes + EXEC_SLACK_BYTES || !bf_known(totals.peak_bytes))
        totals.peak_bytes = fmax(totals.peak_bytes, reported_bytes);
    return totals;
}
