#include "calibrate/conditions.h"

#include "calibrate/stopwatch.h"
#include "diag/warnings.h"
#include "util/figure.h"
#include "util/kernel_file.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Beyond what an idle system and a steady clock show. */
#define BUSY_CORES 0.3
#define OWN_SHARE 0.9
#define SLOWED 0.93

enum { MOST_COOLING_DEVICES = 32, IDLE_FIELD = 3, IOWAIT_FIELD = 4, BUSY_FIELDS = 8 };
/* Of a Raspberry Pi's firmware, which changes the clock without telling the kernel. */
enum { PI_UNDER_VOLTAGE = 1 << 0, PI_TOO_HOT = 1 << 1 | 1 << 3 };

static double busy_seconds(const char *root)
{
    g_autofree char *stat = bf_kernel_text("%s/proc/stat", root);
    if (!stat || !g_str_has_prefix(stat, "cpu "))
        return BF_UNKNOWN;
    char *at = stat + strlen("cpu ");
    double ticks = 0;
    for (int field = 0; field < BUSY_FIELDS; field++) {
        const double value = g_ascii_strtod(at, &at);
        ticks += field == IDLE_FIELD || field == IOWAIT_FIELD ? 0 : value;
    }
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

/* Some probes of the kernel have a second process. */
static double own_seconds(void)
{
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    return bf_thread_seconds() + (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
           1e-6 * (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec);
}

/* Where the CPU picks its own clock, "powersave" is the ordinary governor, and does reach full speed. */
static void read_governor(const char *root, unsigned cpu, struct bf_conditions *now)
{
    static const char *const slow[] = {"powersave", "conservative", "userspace", NULL};
    static const char *const self_governing[] = {"intel_pstate", "amd-pstate-epp", NULL};
    g_autofree char *governor = bf_kernel_text(BF_CPU_FOLDER "/cpufreq/scaling_governor", root, cpu);
    g_autofree char *driver = bf_kernel_text(BF_CPU_FOLDER "/cpufreq/scaling_driver", root, cpu);
    g_autofree char *preference = bf_kernel_text(BF_CPU_FOLDER "/cpufreq/energy_performance_preference", root, cpu);
    const bool harmless = driver && g_strv_contains(self_governing, driver) && g_strcmp0(preference, "power") != 0;
    if (governor && g_strv_contains(slow, governor) && !harmless)
        g_strlcpy(now->governor, governor, sizeof now->governor);
}

static bool is_cooling(const char *root)
{
    for (int device = 0; device < MOST_COOLING_DEVICES; device++) {
        g_autofree char *type = bf_kernel_text("%s/sys/class/thermal/cooling_device%d/type", root, device);
        if (type && strstr(type, "cpufreq") &&
            bf_kernel_number("%s/sys/class/thermal/cooling_device%d/cur_state", root, device) > 0)
            return true;
    }
    return false;
}

struct bf_conditions bf_conditions_now(const char *root, unsigned cpu)
{
    g_autofree char *firmware = bf_kernel_text("%s/sys/devices/platform/soc/soc:firmware/get_throttled", root);
    const guint64 pi_flags = firmware ? g_ascii_strtoull(firmware, NULL, 16) : 0;
    struct bf_conditions now = {
        .wall_seconds = (double)g_get_monotonic_time() / G_USEC_PER_SEC,
        .own_seconds = own_seconds(),
        .busy_seconds = busy_seconds(root),
        .rated_mhz = bf_kernel_number(BF_CPU_FOLDER "/cpufreq/cpuinfo_max_freq", root, cpu) / 1000,
        .limit_mhz = bf_kernel_number(BF_CPU_FOLDER "/cpufreq/scaling_max_freq", root, cpu) / 1000,
        .throttle_count = bf_kernel_number(BF_CPU_FOLDER "/thermal_throttle/core_throttle_count", root, cpu),
        .cooling = is_cooling(root) || pi_flags & PI_TOO_HOT,
        .under_voltage = pi_flags & PI_UNDER_VOLTAGE};
    read_governor(root, cpu, &now);
    return now;
}

bool bf_conditions_disturbed(const struct bf_conditions *before, const struct bf_conditions *after,
                             const struct bf_machine_cluster *cluster, GPtrArray *causes)
{
    const double wall = after->wall_seconds - before->wall_seconds, own = after->own_seconds - before->own_seconds;
    const double others = after->busy_seconds - before->busy_seconds - own;
    g_autoptr(GPtrArray) found = bf_warnings_new();
    if (others > BUSY_CORES * wall || own < OWN_SHARE * wall)
        bf_warn(found, BF_WARNING_MACHINE_BUSY);
    if (*after->governor && !(cluster->mhz >= SLOWED * cluster->rated_mhz))
        bf_warn(found, BF_WARNING_POWERSAVE_GOVERNOR, after->governor);
    if (before->under_voltage || after->under_voltage)
        bf_warn(found, BF_WARNING_UNDER_VOLTAGE);
    else if (before->cooling || after->cooling || after->throttle_count > before->throttle_count)
        bf_warn(found, BF_WARNING_THERMAL_THROTTLING);
    else if (cluster->final_mhz < SLOWED * cluster->mhz)
        bf_warn(found, BF_WARNING_CLOCK_FELL, cluster->core.id, BF_DETAIL("%.0f", cluster->mhz),
                BF_DETAIL("%.0f", cluster->final_mhz));
    bf_warnings_extend(causes, found);
    return found->len > 0;
}

void bf_conditions_note_clock(const struct bf_conditions *now, const struct bf_machine_cluster *cluster,
                              GPtrArray *warnings)
{
    const char *rated_mhz = BF_DETAIL("%.0f", cluster->rated_mhz);
    if (now->limit_mhz < SLOWED * cluster->rated_mhz)
        bf_warn(warnings, BF_WARNING_CLOCK_LIMITED, cluster->core.id, BF_DETAIL("%.0f", now->limit_mhz), rated_mhz);
    else if (cluster->mhz < SLOWED * cluster->rated_mhz)
        bf_warn(warnings, BF_WARNING_CLOCK_BELOW_RATED, cluster->core.id, BF_DETAIL("%.0f", cluster->mhz), rated_mhz);
}
