#include "calibrate/calibrate.h"

#include "calibrate/conditions.h"
#include "calibrate/stopwatch.h"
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

struct bf_confinement bf_confine_to_one_kind(void)
{
    struct bf_confinement confinement = {0};
    struct bf_machine machine = bf_machine_describe("", bf_may_use_cpu);
    const struct bf_machine_cluster *best = bf_machine_best_of_kinds(&machine);
    if (best && sched_getaffinity(0, sizeof confinement.before, &confinement.before) == 0 &&
        sched_setaffinity(0, sizeof best->usable, &best->usable) == 0)
        confinement.kind = 1 + (int)(best - &g_array_index(machine.clusters, struct bf_machine_cluster, 0));
    bf_machine_clear(&machine);
    return confinement;
}

void bf_confinement_end(const struct bf_confinement *confinement)
{
    if (confinement->kind)
        sched_setaffinity(0, sizeof confinement->before, &confinement->before);
}

/* Returns whether anything disturbed it. */
static bool calibrate_afresh(struct bf_host *host, GPtrArray *causes)
{
    const unsigned cpu = sched_getcpu();
    const struct bf_conditions before = bf_conditions_now("", cpu);
    bf_calibrate_speed(host);
    const struct bf_conditions after = bf_conditions_now("", cpu);
    const struct bf_machine_cluster core = {
        .core.id = host->cpu, .rated_mhz = after.rated_mhz, .mhz = host->mhz, .final_mhz = BF_UNKNOWN};
    return bf_conditions_disturbed(&before, &after, &core, causes);
}

static struct bf_host recall_or_calibrate(GPtrArray *causes, GPtrArray *warnings)
{
    const struct bf_confinement confinement = bf_confine_to_one_kind();
    struct bf_host host = bf_host_unknown();
    g_autofree char *machine = bf_machine_identify("", &host);
    g_autofree char *identity =
        confinement.kind ? g_strdup_printf("%s kind %d", machine, confinement.kind) : g_strdup(machine);
    g_autofree char *path = bf_data_path(FILE_NAME);
    if (!load(path, identity, &host) && !calibrate_afresh(&host, causes))
        save(path, identity, &host, warnings);
    bf_confinement_end(&confinement);
    return host;
}

struct bf_host bf_calibrate_host(GPtrArray *warnings)
{
    g_autoptr(GPtrArray) causes = bf_warnings_new();
    const struct bf_host host = recall_or_calibrate(causes, warnings);
    /* The best of many short repeats escapes most of what other programs do, but not a slow clock. */
    if (causes->len > (bf_warnings_find(causes, BF_WARNING_MACHINE_BUSY) ? 1U : 0U))
        bf_warn(warnings, BF_WARNING_CALIBRATION_DISTURBED);
    return host;
}

struct bf_host bf_calibrate_host_for_run(GPtrArray *warnings)
{
    g_autoptr(GPtrArray) causes = bf_warnings_new();
    return recall_or_calibrate(causes, warnings);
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
