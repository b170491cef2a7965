#include "calibrate/calibrate.h"

#include "calibrate/cpu.h"
#include "calibrate/measure.h"
#include "calibrate/work/work.h"
#include "diag/warnings.h"
#include "util/paths.h"

#include <errno.h>
#include <math.h>
#include <stdbool.h>

#define FILE_NAME "host.ini"
#define HOST "host"
#define SECONDS "work_seconds"

static bool load_figure(GKeyFile *file, const char *group, const char *key, double *figure)
{
    *figure = g_key_file_get_double(file, group, key, NULL);
    return isfinite(*figure) && *figure > 0;
}

/* False for a file that is missing, damaged, of another version or of another CPU. */
static bool load(const char *path, const char *identity, struct bf_host *host)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL))
        return false;
    g_autofree char *cpu = g_key_file_get_string(file, HOST, "cpu", NULL);
    bool usable = g_key_file_get_integer(file, HOST, "version", NULL) == BF_WORK_VERSION &&
                  g_strcmp0(cpu, identity) == 0 && load_figure(file, HOST, "mhz", &host->mhz);
    for (int work = 0; work < BF_WORK_COUNT; work++)
        usable = usable && load_figure(file, SECONDS, bf_work_names[work], &host->work_seconds[work]);
    return usable;
}

static void save(const char *path, const char *identity, const struct bf_host *host, GPtrArray *warnings)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_set_integer(file, HOST, "version", BF_WORK_VERSION);
    g_key_file_set_string(file, HOST, "cpu", identity);
    g_key_file_set_double(file, HOST, "mhz", host->mhz);
    for (int work = 0; work < BF_WORK_COUNT; work++)
        g_key_file_set_double(file, SECONDS, bf_work_names[work], host->work_seconds[work]);

    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    if (g_mkdir_with_parents(folder, 0700) != 0 || !g_key_file_save_to_file(file, path, &error))
        bf_warn(warnings, BF_WARNING_CALIBRATION_NOT_SAVED, folder, error ? error->message : g_strerror(errno));
}

struct bf_host bf_calibrate_host(GPtrArray *warnings)
{
    struct bf_host host = bf_host_unknown();
    g_autofree char *identity = bf_cpu_describe("", &host);
    g_autofree char *path = bf_data_path(FILE_NAME);
    if (!load(path, identity, &host)) {
        bf_measure_speed(&host);
        save(path, identity, &host, warnings);
    }
    return host;
}
