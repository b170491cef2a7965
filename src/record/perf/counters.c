#include "record/perf/counters.h"

#include "record/perf/readings.h"
#include "util/kernel_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CLOSED = -1, THIS_THREAD = 0, PROBE_ITERATIONS = 100000, MAX_CAPACITY = 32, SPARE_DESCRIPTORS = 32 };

/* Events are never grouped: a group runs whole or not at all, and cannot span PMUs. */
struct event_set {
    int events[BF_MAX_PMUS][BF_ROLE_COUNT];
    int task_clock;
};

struct bf_counters {
    struct bf_pmus pmus;
    bool counts_kernel;
    GArray *sets;        /* struct event_set: each is of one thread, and of all that it starts */
    double busy_seconds; /* of the whole machine, when counting began */
};

static struct perf_event_attr attributes(const struct bf_event_encoding *event, bool counts_kernel)
{
    return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                    .type = event->type,
                                    .config = event->config,
                                    .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
                                    .exclude_kernel = !counts_kernel,
                                    .exclude_hv = !counts_kernel,
                                    .exclude_guest = !counts_kernel};
}

static int open_event(const struct perf_event_attr *attr, pid_t pid, int leader)
{
    return (int)syscall(SYS_perf_event_open, attr, pid, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

/* Cortex-A5, A8 and A9 refuse to leave any mode out; `counts_kernel` is then set. */
static int open_on_self(const struct bf_pmu *pmu, bool *counts_kernel, int leader)
{
    const struct bf_event_encoding *instructions = &pmu->events[BF_ROLE_INSTRUCTIONS];
    struct perf_event_attr attr = attributes(instructions, *counts_kernel);
    int event = open_event(&attr, THIS_THREAD, leader);
    if (event >= 0 || leader != CLOSED || !pmu->is_arm_pmu || (errno != EINVAL && errno != EOPNOTSUPP))
        return event;
    *counts_kernel = true;
    attr = attributes(instructions, true);
    return open_event(&attr, THIS_THREAD, leader);
}

static struct bf_counter_reading read_event(int event)
{
    struct bf_counter_reading reading;
    return event >= 0 && read(event, &reading, sizeof reading) == sizeof reading ? reading
                                                                                 : (struct bf_counter_reading){0};
}

static void close_event(int *event)
{
    if (*event >= 0)
        close(*event);
    *event = CLOSED;
}

int bf_refusal_explain(const struct bf_refusal *refusal, struct bf_error *err)
{
    int cause = refusal->cause;
    int highest_level = refusal->needs_kernel ? 1 : 2;
    if (cause == EMFILE || cause == ENFILE)
        return bf_error_set(err, "no file descriptors are left for the counters; raise 'ulimit -n'");
    /* First, since no permission would help. */
    if (!refusal->pmu_listed || cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP)
        return bf_error_set(err, "this machine has no hardware counters (PMU); turn them on in the virtual machine's "
                                 "settings or the board's device tree, or use --method trace");
    if (cause == EACCES && refusal->paranoid > highest_level)
        return bf_error_set(err,
                            "no permission to count: kernel.perf_event_paranoid is %.0f%s; run "
                            "'sudo sysctl kernel.perf_event_paranoid=%d'",
                            refusal->paranoid,
                            refusal->needs_kernel ? ", and this core cannot leave the kernel out" : "", highest_level);
    if (refusal->under_seccomp && (cause == EPERM || cause == ENOSYS || cause == EACCES))
        return bf_error_set(err, "no permission to count: a container's seccomp filter forbids it; run on the host, "
                                 "or start the container with --cap-add PERFMON (SYS_ADMIN in older versions)");
    if (cause == EPERM || cause == EACCES)
        return bf_error_set(err, "no permission to count: a security policy forbids perf_event_open; run boardfit as "
                                 "root, or use --method trace");
    return bf_error_set(err, "the kernel refuses to count: %s; stop any other profiler, or use --method trace",
                        g_strerror(cause));
}

static int explain(const struct bf_counters *counters, int cause, struct bf_error *err)
{
    g_autofree char *status = bf_kernel_text("/proc/self/status");
    struct bf_refusal refusal = {.cause = cause,
                                 .pmu_listed = counters->pmus.pmus[0].name[0] != '\0',
                                 .needs_kernel = counters->counts_kernel,
                                 .under_seccomp = bf_field_number(status, "Seccomp") == 2,
                                 .paranoid = bf_kernel_number("/proc/sys/kernel/perf_event_paranoid")};
    return bf_refusal_explain(&refusal, err);
}

static struct event_set *add_set(struct bf_counters *counters)
{
    struct event_set set = {.task_clock = CLOSED};
    for (unsigned i = 0; i < BF_MAX_PMUS; i++)
        for (int role = 0; role < BF_ROLE_COUNT; role++)
            set.events[i][role] = CLOSED;
    g_array_append_val(counters->sets, set);
    return &g_array_index(counters->sets, struct event_set, counters->sets->len - 1);
}

static void close_set(void *element)
{
    struct event_set *set = element;
    close_event(&set->task_clock);
    for (unsigned i = 0; i < BF_MAX_PMUS; i++)
        for (int role = 0; role < BF_ROLE_COUNT; role++)
            close_event(&set->events[i][role]);
}

/* Some hypervisors and boards let a counter open, and it then stays at 0. */
static int probe(struct bf_counters *counters, struct bf_error *err)
{
    struct event_set *set = add_set(counters);
    for (unsigned i = 0; i < counters->pmus.count; i++) {
        int event = open_on_self(&counters->pmus.pmus[i], &counters->counts_kernel, CLOSED);
        if (event < 0)
            return explain(counters, errno, err);
        set->events[i][BF_ROLE_INSTRUCTIONS] = event;
    }
    for (volatile int i = 0; i < PROBE_ITERATIONS; i++)
        continue;
    uint64_t instructions = 0;
    for (unsigned i = 0; i < counters->pmus.count; i++)
        instructions += read_event(set->events[i][BF_ROLE_INSTRUCTIONS]).value;
    g_array_set_size(counters->sets, 0);
    if (instructions < PROBE_ITERATIONS)
        return bf_error_set(err, "this machine's hardware counters open but do not count; turn them on in the virtual "
                                 "machine's settings or the firmware, or use --method trace");
    return 0;
}

struct bf_counters *bf_counters_new(struct bf_error *err)
{
    struct bf_counters *counters = g_new0(struct bf_counters, 1);
    counters->sets = g_array_new(FALSE, FALSE, sizeof(struct event_set));
    g_array_set_clear_func(counters->sets, close_set);
    bf_pmus_discover("", &counters->pmus);
    if (probe(counters, err) == 0)
        return counters;
    bf_counters_free(counters);
    return NULL;
}

void bf_counters_free(struct bf_counters *counters)
{
    if (!counters)
        return;
    g_array_unref(counters->sets);
    g_free(counters);
}

static int open_on_command(const struct bf_counters *counters, const struct bf_event_encoding *event, bool pinned,
                           pid_t pid, bool from_exec)
{
    struct perf_event_attr attr = attributes(event, counters->counts_kernel);
    attr.disabled = attr.enable_on_exec = from_exec;
    attr.inherit = 1;
    attr.pinned = pinned;
    return open_event(&attr, pid, CLOSED);
}

/* Summed over all CPUs. The first line has user, nice and system time. */
static double machine_busy_seconds(void)
{
    g_autofree char *text = bf_kernel_text("/proc/stat");
    if (!text || !g_str_has_prefix(text, "cpu "))
        return BF_UNKNOWN;
    double ticks = 0;
    char *at = text + strlen("cpu ");
    for (int column = 0; column < 3; column++)
        ticks += g_ascii_strtod(at, &at);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

/* A core is counted at the first of its threads. */
static unsigned machine_cores(void)
{
    unsigned cores = 0;
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++)
        cores += bf_kernel_number("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu) == cpu;
    return cores;
}

static double busy_per_core(const struct bf_counters *counters, double elapsed_seconds)
{
    /* The kernel keeps these times in ticks. */
    static const double shortest_seconds = 0.1;
    unsigned cores = machine_cores();
    if (!cores || !(elapsed_seconds > shortest_seconds))
        return BF_UNKNOWN;
    return (machine_busy_seconds() - counters->busy_seconds) / elapsed_seconds / cores;
}

/* Returns 0, or the errno of the refusal. */
static int open_set(struct bf_counters *counters, pid_t pid, bool from_exec)
{
    struct event_set *set = add_set(counters);
    for (unsigned i = 0; i < counters->pmus.count; i++) {
        for (int role = 0; role < BF_ROLE_COUNT; role++) {
            const struct bf_event_encoding *event = &counters->pmus.pmus[i].events[role];
            /* These two matter most, so they are not multiplexed. Every PMU has room for them and the watchdog. */
            bool essential = role == BF_ROLE_INSTRUCTIONS, pinned = essential || role == BF_ROLE_CYCLES;
            if (event->present)
                set->events[i][role] = open_on_command(counters, event, pinned, pid, from_exec);
            if (essential && set->events[i][role] < 0)
                return event->present ? errno : ENOENT;
        }
    }
    struct bf_event_encoding task_clock = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK};
    set->task_clock = open_on_command(counters, &task_clock, false, pid, from_exec);
    /* With an event missing from only some threads, its sum would be too low. */
    return set->task_clock < 0 && !from_exec ? errno : 0;
}

int bf_counters_attach(struct bf_counters *counters, pid_t pid, struct bf_error *err)
{
    int cause = open_set(counters, pid, true);
    counters->busy_seconds = machine_busy_seconds();
    return cause ? explain(counters, cause, err) : 0;
}

int bf_counters_join(struct bf_counters *counters, const GArray *threads, struct bf_error *err)
{
    /* Each thread takes a dozen descriptors. A later run's command must not inherit the higher limit. */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    /* The lowest are kept free, since all else must go on within the usual limit. */
    int spares[SPARE_DESCRIPTORS], cause = 0;
    for (int i = 0; i < SPARE_DESCRIPTORS; i++)
        spares[i] = open("/", O_PATH | O_CLOEXEC);
    for (guint i = 0; i < threads->len && !cause; i++)
        if ((cause = open_set(counters, g_array_index(threads, pid_t, i), false)) == ESRCH)
            cause = 0;
    for (int i = 0; i < SPARE_DESCRIPTORS; i++)
        close_event(&spares[i]);
    setrlimit(RLIMIT_NOFILE, &files);
    counters->busy_seconds = machine_busy_seconds();
    if (cause == EACCES || cause == EPERM)
        return bf_error_set(err, "no permission to count that process, which is another user's or has changed its "
                                 "user; run boardfit as root, or use --method time");
    return cause ? explain(counters, cause, err) : 0;
}

static void add_reading(struct bf_counter_reading *sum, int event)
{
    struct bf_counter_reading reading = read_event(event);
    sum->value += reading.value;
    sum->enabled_ns += reading.enabled_ns;
    sum->running_ns += reading.running_ns;
}

void bf_counters_read(struct bf_counters *counters, struct bf_profile *profile)
{
    struct bf_readings readings = {.task_seconds = BF_UNKNOWN,
                                   .busy_per_core =
                                       busy_per_core(counters, profile->figures[BF_FIGURE_ELAPSED_SECONDS])};
    for (guint thread = 0; thread < counters->sets->len; thread++) {
        const struct event_set *set = &g_array_index(counters->sets, struct event_set, thread);
        if (set->task_clock >= 0)
            readings.task_seconds =
                bf_known_or(readings.task_seconds, 0) + 1e-9 * (double)read_event(set->task_clock).value;
        for (unsigned i = 0; i < counters->pmus.count; i++)
            for (int role = 0; role < BF_ROLE_COUNT; role++)
                add_reading(&readings.events[i][role], set->events[i][role]);
    }
    g_array_set_size(counters->sets, 0);
    profile->counts_kernel = counters->counts_kernel;
    bf_readings_scale(&counters->pmus, &readings, profile);
}

/* The kernel refuses the event that makes a group too large for the PMU. */
unsigned bf_counters_capacity(const struct bf_pmu *pmu)
{
    int events[MAX_CAPACITY];
    unsigned count = 0;
    bool counts_kernel = false;
    while (count < MAX_CAPACITY && (events[count] = open_on_self(pmu, &counts_kernel, count ? events[0] : CLOSED)) >= 0)
        count++;
    for (unsigned i = 0; i < count; i++)
        close(events[i]);
    return count;
}
