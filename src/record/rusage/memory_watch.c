#include "record/rusage/memory_watch.h"

#include "util/kernel_file.h"
#include "util/number.h"

#include <string.h>
#include <time.h>

/* Reading lists of mappings takes at most one part in so many of the run. */
enum { COST_RATIO = 50 };

static double accessible_bytes(int process)
{
    g_autofree char *maps = bf_kernel_text("/proc/%d/maps", process);
    double bytes = 0;
    for (char *line = maps; line; line = strchr(line, '\n')) {
        uint64_t start = g_ascii_strtoull(line, &line, 16), end = *line ? g_ascii_strtoull(line + 1, &line, 16) : start;
        bytes += strncmp(line, " ---", 4) == 0 ? 0 : (double)(end - start);
    }
    return bytes;
}

/* Until its exec, the command has boardfit's memory. */
static bool is_boardfit(int process)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", process);
    g_autofree char *own = g_file_read_link("/proc/self/exe", NULL), *its = g_file_read_link(link, NULL);
    return g_strcmp0(own, its) == 0;
}

static double bytes_of(const char *status, const char *key)
{
    return 1024 * bf_known_or(bf_field_number(status, key), 0);
}

void bf_memory_watch_poll(struct bf_memory_watch *watch, GHashTable *processes)
{
    const gint64 now = g_get_monotonic_time();
    const bool may_read_maps = now >= watch->next_maps_time;
    double resident_bytes = 0, kept_bytes = 0;
    clock_t maps_time = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, processes);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        const int process = GPOINTER_TO_INT(key);
        if (is_boardfit(process))
            continue;
        g_autofree char *status = bf_kernel_text("/proc/%d/status", process);
        resident_bytes += bytes_of(status, "VmRSS");
        kept_bytes += bytes_of(status, "VmRSS") - fmax(bytes_of(status, "RssFile") - bytes_of(status, "VmLck"), 0);
        watch->reserved_bytes = fmax(watch->reserved_bytes, bytes_of(status, "VmPeak"));
        watch->mapped_bytes = fmax(watch->mapped_bytes, fmax(bytes_of(status, "VmData"), bytes_of(status, "VmHWM")));
        if (may_read_maps && bytes_of(status, "VmSize") > watch->mapped_bytes) {
            const clock_t start = clock();
            watch->mapped_bytes = fmax(watch->mapped_bytes, accessible_bytes(process));
            maps_time += clock() - start;
        }
    }
    if (may_read_maps)
        watch->next_maps_time = now + (gint64)COST_RATIO * maps_time * G_USEC_PER_SEC / CLOCKS_PER_SEC;
    watch->resident_bytes = fmax(watch->resident_bytes, resident_bytes);
    watch->kept_bytes = fmax(watch->kept_bytes, kept_bytes);
}

void bf_memory_watch_finish(const struct bf_memory_watch *watch, struct bf_profile *profile)
{
    double *figures = profile->figures, peak_bytes = figures[BF_FIGURE_PEAK_RSS_BYTES];
    if (watch->reserved_bytes == 0 || !bf_known(peak_bytes))
        return;
    /* Pages that came and went between two polls may have been of any kind. */
    double unseen_bytes = fmax(peak_bytes - watch->resident_bytes, 0);
    figures[BF_FIGURE_PEAK_MEMORY_BYTES] = fmin(watch->kept_bytes + unseen_bytes, peak_bytes);
    figures[BF_FIGURE_MAPPED_BYTES] = watch->mapped_bytes;
    figures[BF_FIGURE_RESERVED_BYTES] = fmax(watch->reserved_bytes, watch->mapped_bytes);
}
