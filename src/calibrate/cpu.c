#include "calibrate/cpu.h"

#include "util/figure.h"
#include "util/kernel_file.h"

#include <string.h>

/* The name alone will not do: hypervisors give several generations the same one, and arm64 gives none. */
static char *identity_of(char **entries)
{
    static const char *const keys[] = {"model name", "cpu family", "model", "CPU implementer", "CPU part"};
    GString *identity = g_string_new(NULL);
    for (char **entry = entries; *entry; entry++) {
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            g_autofree char *value = bf_field_text(*entry, keys[i]);
            g_autofree char *item = value ? g_strdup_printf("%s %s,", keys[i], value) : NULL;
            if (item && !strstr(identity->str, item))
                g_string_append(identity, item);
        }
    }
    return g_string_free(identity, FALSE);
}

/* Of the largest cache that any core has. sysfs gives sizes in KiB. */
static double last_level_cache_bytes(const char *root, unsigned cpus)
{
    double kib = BF_UNKNOWN;
    for (unsigned cpu = 0; cpu < cpus; cpu++)
        for (int cache = 0; cache < BF_MOST_CACHES; cache++)
            kib = fmax(kib, bf_kernel_number("%s/sys/devices/system/cpu/cpu%u/cache/index%d/size", root, cpu, cache));
    return kib > 0 ? 1024 * kib : BF_UNKNOWN;
}

char *bf_cpu_describe(const char *root, struct bf_host *host)
{
    g_autofree char *cpuinfo = bf_kernel_text("%s/proc/cpuinfo", root);
    g_auto(GStrv) entries = g_strsplit(cpuinfo ? cpuinfo : "", "\n\n", -1);
    g_autofree char *board = bf_kernel_text("%s/proc/device-tree/model", root);
    g_autofree char *model = bf_field_text(cpuinfo, "model name");
    g_autofree char *cores = identity_of(entries);
    g_strlcpy(host->cpu, board ? board : model ? model : "", sizeof host->cpu);
    host->last_level_cache_bytes = last_level_cache_bytes(root, g_strv_length(entries));
    return g_strconcat(cores, board, NULL);
}
