/* What `boardfit calibrate` measures on each cluster of cores. */
#include "calibrate/calibrate.h"
#include "calibrate/conditions.h"
#include "calibrate/kernel_probes.h"
#include "calibrate/loops.h"
#include "calibrate/stopwatch.h"
#include "calibrate/work/work.h"
#include "diag/warnings.h"
#include "util/figure.h"
#include "util/kernel_file.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>

/* Budgets are in wall-clock time, so that a slow or busy machine takes fewer repeats rather than longer. */
#define CLOCK_SECONDS 0.5
#define PEAK_SECONDS 0.2
#define BANDWIDTH_SECONDS 0.6
#define LATENCY_SECONDS 0.06
#define KERNEL_SECONDS 0.1
enum { ATTEMPTS = 3, LEAST_REPEATS = 3, TINY_LOG2 = 10, SMALLEST_LOG2 = 14, NEEDED_LOG2 = 24 };
enum { LARGEST_LOG2 = SMALLEST_LOG2 + BF_CURVE_POINTS - 1 };

static double best_seconds(bf_loop *loop, struct bf_buffer *buffer, double budget_seconds)
{
    const gint64 end = g_get_monotonic_time() + (gint64)(budget_seconds * G_USEC_PER_SEC);
    double best = BF_UNKNOWN;
    for (int repeat = 0; repeat < LEAST_REPEATS || g_get_monotonic_time() < end; repeat++) {
        const double start = bf_thread_seconds();
        loop(buffer);
        bf_keep_best(&best, start);
    }
    return best;
}

static void run_chain(struct bf_buffer *buffer G_GNUC_UNUSED)
{
    bf_work_chain();
}

static size_t half(const struct bf_buffer *buffer)
{
    return (size_t)1 << (buffer->size_log2 - 1);
}

static void run_copy(struct bf_buffer *buffer)
{
    memcpy(buffer->bytes, buffer->bytes + half(buffer), half(buffer));
}

/* Not with zeros, for which cores have a short cut. */
static void run_fill(struct bf_buffer *buffer)
{
    memset(buffer->bytes, 0x5A, half(buffer));
}

static double clock_mhz(void)
{
    return round(1e-6 * BF_CHAIN_STEPS / best_seconds(run_chain, NULL, CLOCK_SECONDS));
}

static void measure_work(struct bf_buffer *buffer G_GNUC_UNUSED, struct bf_machine_cluster *cluster)
{
    struct bf_host host = bf_host_unknown();
    bf_calibrate_speed(&host);
    memcpy(cluster->work_seconds, host.work_seconds, sizeof cluster->work_seconds);
    cluster->mhz = fmax(host.mhz, clock_mhz());
}

static void measure_peaks(struct bf_buffer *buffer, struct bf_machine_cluster *cluster)
{
    for (int peak = 0; peak < BF_PEAK_COUNT; peak++)
        cluster->peak_per_second[peak] =
            bf_peak_loops[peak].operations / best_seconds(bf_peak_loops[peak].run, buffer, PEAK_SECONDS);
}

static void measure_bandwidth(struct bf_buffer *buffer, struct bf_machine_cluster *cluster)
{
    memset(buffer->bytes, 1, 2 * half(buffer));
    cluster->copy_bytes_per_second = (double)half(buffer) / best_seconds(run_copy, buffer, BANDWIDTH_SECONDS);
    cluster->fill_bytes_per_second = (double)half(buffer) / best_seconds(run_fill, buffer, BANDWIDTH_SECONDS);
}

static double step_ns(bf_loop *loop, struct bf_buffer *part, unsigned size_log2)
{
    part->size_log2 = size_log2;
    if (loop == bf_loop_chase)
        bf_loop_link(part);
    bf_loop_touch(part);
    return 1e9 / BF_LOOP_READS * best_seconds(loop, part, LATENCY_SECONDS);
}

/* A larger buffer is never quicker, so a point above the next one was disturbed. */
static void flatten_spikes(double *ns, unsigned count)
{
    for (unsigned i = count - 1; i > 0; i--)
        ns[i - 1] = fmin(ns[i - 1], ns[i]);
}

/* As tinymembench and ramlat define them, since theirs are the figures of the listed boards. */
static void measure_latency(struct bf_buffer *buffer, struct bf_machine_cluster *cluster)
{
    memset(buffer->bytes, 0, 2 * half(buffer));
    struct bf_buffer part = {.bytes = buffer->bytes, .position = 1, .second_position = 0x9E3779B9};
    const double hit = step_ns(bf_loop_random, &part, TINY_LOG2),
                 dual_hit = step_ns(bf_loop_random_dual, &part, TINY_LOG2);
    cluster->curve_points = buffer->size_log2 - SMALLEST_LOG2 + 1;
    for (unsigned i = 0; i < cluster->curve_points; i++) {
        cluster->curve_bytes[i] = exp2(SMALLEST_LOG2 + i);
        cluster->random_extra_ns[i] = fmax(0, step_ns(bf_loop_random, &part, SMALLEST_LOG2 + i) - hit);
        cluster->random_dual_extra_ns[i] = fmax(0, step_ns(bf_loop_random_dual, &part, SMALLEST_LOG2 + i) - dual_hit);
    }
    for (unsigned i = 0; i < cluster->curve_points; i++)
        cluster->chase_ns[i] = step_ns(bf_loop_chase, &part, SMALLEST_LOG2 + i);
    flatten_spikes(cluster->random_extra_ns, cluster->curve_points);
    flatten_spikes(cluster->random_dual_extra_ns, cluster->curve_points);
    flatten_spikes(cluster->chase_ns, cluster->curve_points);
}

static void measure_kernel(struct bf_buffer *buffer G_GNUC_UNUSED, struct bf_machine_cluster *cluster)
{
    /* The kernel's own threads clear up after forks, which for long would look like a busy machine. */
    for (int group = 0; group < BF_GROUP_COUNT; group++)
        cluster->probe_seconds[group] =
            bf_kernel_probe_seconds(group, KERNEL_SECONDS / (group == BF_GROUP_PROCESS ? 3 : 1));
}

static void measure_final_clock(struct bf_buffer *buffer G_GNUC_UNUSED, struct bf_machine_cluster *cluster)
{
    cluster->final_mhz = clock_mhz();
}

static const struct {
    const char *name;
    void (*measure)(struct bf_buffer *, struct bf_machine_cluster *);
} steps[] = {{"clock and sample work", measure_work}, {"integer, floating-point and SIMD throughput", measure_peaks},
             {"memory bandwidth", measure_bandwidth}, {"memory latency", measure_latency},
             {"the kernel", measure_kernel},          {"clock, once warm", measure_final_clock}};

/* At most half of what is free, so that nothing is swapped out. Pages are small, as most programs have them. */
static int map_buffer(struct bf_buffer *buffer, struct bf_error *err)
{
    g_autofree char *meminfo = bf_kernel_text("/proc/meminfo");
    const double spare_log2 = log2(1024 * bf_field_number(meminfo, "MemAvailable") / 2);
    buffer->size_log2 = (unsigned)fmax(NEEDED_LOG2, fmin(LARGEST_LOG2, spare_log2));
    const size_t size = (size_t)1 << buffer->size_log2;
    buffer->bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer->bytes == MAP_FAILED)
        return bf_error_set(err, "cannot get %zu MiB to measure memory with: %s; close other programs", size >> 20,
                            g_strerror(errno));
    madvise(buffer->bytes, size, MADV_NOHUGEPAGE);
    madvise(buffer->bytes, size, MADV_DONTFORK); /* which would slow the probe of forks */
    return 0;
}

static void drop_forbidden(GArray *clusters, GPtrArray *warnings)
{
    for (unsigned i = clusters->len; i-- > 0;) {
        const struct bf_machine_cluster *cluster = &g_array_index(clusters, struct bf_machine_cluster, i);
        if (cluster->cpu >= 0)
            continue;
        bf_warn(warnings, BF_WARNING_CORES_NOT_ALLOWED, cluster->core.id);
        g_array_remove_index(clusters, i);
    }
}

/* False if every attempt was disturbed. The last one's causes are then added to the warnings. */
static bool take_step(size_t step, struct bf_buffer *buffer, struct bf_machine_cluster *cluster, GPtrArray *warnings)
{
    g_autoptr(GPtrArray) causes = bf_warnings_new();
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        g_ptr_array_set_size(causes, 0);
        const struct bf_conditions before = bf_conditions_now("", cluster->cpu);
        steps[step].measure(buffer, cluster);
        const struct bf_conditions after = bf_conditions_now("", cluster->cpu);
        if (!bf_conditions_disturbed(&before, &after, cluster, causes))
            return true;
    }
    bf_warnings_extend(warnings, causes);
    return false;
}

static int measure_clusters(GArray *clusters, struct bf_buffer *buffer, void (*progress)(const char *step),
                            GPtrArray *warnings, struct bf_error *err)
{
    for (unsigned i = 0; i < clusters->len; i++) {
        struct bf_machine_cluster *cluster = &g_array_index(clusters, struct bf_machine_cluster, i);
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cluster->cpu, &one);
        if (sched_setaffinity(0, sizeof one, &one) != 0)
            return bf_error_set(err, "cannot stay on CPU %d: %s; keep it online, and calibrate again", cluster->cpu,
                                g_strerror(errno));
        cluster->final_mhz = BF_UNKNOWN;
        for (size_t step = 0; step < G_N_ELEMENTS(steps); step++) {
            g_autofree char *text =
                g_strdup_printf("[%zu/%zu] %s: %s", i * G_N_ELEMENTS(steps) + step + 1,
                                clusters->len * G_N_ELEMENTS(steps), cluster->core.id, steps[step].name);
            progress(text);
            if (!take_step(step, buffer, cluster, warnings))
                return bf_error_set(err,
                                    "the measurement was disturbed %d times in a row, so nothing was written; mend "
                                    "what the warning names, and calibrate again",
                                    ATTEMPTS);
        }
        const struct bf_conditions now = bf_conditions_now("", cluster->cpu);
        bf_conditions_note_clock(&now, cluster, warnings);
    }
    return 0;
}

static int faster_first(const void *left, const void *right)
{
    const struct bf_machine_cluster *a = left, *b = right;
    const double difference = a->work_seconds[BF_WORK_INTEGER] - b->work_seconds[BF_WORK_INTEGER];
    return (difference > 0) - (difference < 0);
}

int bf_machine_measure(struct bf_machine *machine, void (*progress)(const char *step), GPtrArray *warnings,
                       struct bf_error *err)
{
    *machine = bf_machine_describe("", bf_may_use_cpu);
    drop_forbidden(machine->clusters, warnings);
    cpu_set_t allowed;
    if (machine->clusters->len == 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return bf_error_set(err, "/proc/cpuinfo lists no CPU that this process may run on; mount /proc");
    struct bf_buffer buffer = {0};
    if (map_buffer(&buffer, err) != 0)
        return -1;
    const int status = measure_clusters(machine->clusters, &buffer, progress, warnings, err);
    sched_setaffinity(0, sizeof allowed, &allowed);
    munmap(buffer.bytes, 2 * half(&buffer));
    g_array_sort(machine->clusters, faster_first);
    return status;
}
