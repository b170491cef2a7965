#include "calibrate/calibrate.h"

#include "calibrate/machine.h"
#include "calibrate/work/work.h"
#include "diag/warnings.h"
#include "util/figure.h"
#include "util/paths.h"

#include <errno.h>
#include <time.h>

#define FILE_NAME "host.ini"
#define HOST "host"
#define SECONDS "work_seconds"

/* Long enough for a governor to raise the clock. */
#define BUDGET_SECONDS 1.0
enum { LEAST_ROUNDS = 2, REPEATS = 2 };

double bf_thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Other programs can only slow a repeat down, so the fastest is kept. One too short for the clock to show is ignored.
 */
void bf_keep_best(double *best_seconds, double start)
{
    double seconds = bf_thread_seconds() - start;
    if (seconds > 0)
        *best_seconds = fmin(*best_seconds, seconds);
}

/* The kinds take turns, so that a busy spell cannot cover all the repeats of one. */
void bf_calibrate_speed(struct bf_host *host)
{
    void *states[BF_WORK_COUNT];
    double chain_seconds = BF_UNKNOWN;
    for (int work = 0; work < BF_WORK_COUNT; work++) {
        states[work] = g_malloc0(bf_workloads[work]->state_bytes);
        bf_workloads[work]->prepare(states[work]);
        host->work_seconds[work] = BF_UNKNOWN;
    }
    double end = bf_thread_seconds() + BUDGET_SECONDS;
    for (int round = 0; round < LEAST_ROUNDS || bf_thread_seconds() < end; round++) {
        for (int work = 0; work < BF_WORK_COUNT; work++) {
            for (int repeat = 0; repeat < REPEATS; repeat++) {
                double start = bf_thread_seconds();
                bf_workloads[work]->run(states[work]);
                bf_keep_best(&host->work_seconds[work], start);
            }
        }
        double start = bf_thread_seconds();
        bf_work_chain();
        bf_keep_best(&chain_seconds, start);
    }
    host->mhz = round(1e-6 * BF_CHAIN_STEPS / chain_seconds);
    for (int work = 0; work < BF_WORK_COUNT; work++)
        g_free(states[work]);
}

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
    g_autofree char *identity = bf_machine_identify("", &host);
    g_autofree char *path = bf_data_path(FILE_NAME);
    if (!load(path, identity, &host)) {
        bf_calibrate_speed(&host);
        save(path, identity, &host, warnings);
    }
    return host;
}

/* Other load slows these about as much as it does most programs, and the other kinds more. */
static const enum bf_work probes[] = {BF_WORK_INTEGER, BF_WORK_BRANCHY};
enum { UNITS = 2 };

double bf_calibrate_slowdown(const struct bf_host *host)
{
    const size_t count = G_N_ELEMENTS(probes);
    double product = 1;
    for (size_t i = 0; i < count; i++) {
        const struct bf_workload *workload = bf_workloads[probes[i]];
        g_autofree void *state = g_malloc0(workload->state_bytes);
        workload->prepare(state);
        /* The first unit warms the caches and the predictor, as calibration does. */
        workload->run(state);
        clock_t start = clock();
        for (int unit = 0; unit < UNITS; unit++)
            workload->run(state);
        product *= (double)(clock() - start) / CLOCKS_PER_SEC / UNITS / host->work_seconds[probes[i]];
    }
    return product > 0 ? pow(product, 1.0 / (double)count) : 1;
}
