#include "record/perf/readings.h"

#include "record/perf/intel_mix.h"

/* Below this share of the run, a count is reported as scaled. */
#define WHOLE_RUN 0.95
/* The kernel rotates events every few milliseconds; a count needs many turns to scale well. */
#define SHORT_RUN_SECONDS 1.0
/* The CPU time between fork and exec, which counters do not see. */
#define LAUNCH_SECONDS 0.05

/* Linux gives each thread a core of its own while it can. At this many for each core, a third of them share one. */
#define SHARED_CORE_THREADS 1.2

enum { NOWHERE = -1 };

static const struct {
    const char *name;
    int figure, mix;
    bool never_zero; /* in any real program, so a 0 means that the core lacks the event */
} roles[BF_ROLE_COUNT] = {
    [BF_ROLE_INSTRUCTIONS] = {"instructions", BF_FIGURE_INSTRUCTIONS, NOWHERE, true},
    [BF_ROLE_CYCLES] = {"cycles", BF_FIGURE_CYCLES, NOWHERE, true},
    [BF_ROLE_BRANCHES] = {"branches", BF_FIGURE_BRANCHES, BF_MIX_BRANCH, true},
    [BF_ROLE_BRANCH_MISSES] = {"branch misses", BF_FIGURE_BRANCH_MISSES, NOWHERE, true},
    [BF_ROLE_L1D_MISSES] = {"L1 misses", BF_FIGURE_L1D_MISSES, NOWHERE, true},
    [BF_ROLE_LAST_LEVEL_MISSES] = {"last-level misses", BF_FIGURE_LAST_LEVEL_MISSES, NOWHERE, false},
    [BF_ROLE_PREFETCH_MISSES] = {"prefetches", NOWHERE, NOWHERE, false},
    [BF_ROLE_SPECULATED] = {NULL, NOWHERE, NOWHERE, true},
    [BF_ROLE_LOADS] = {"loads", NOWHERE, BF_MIX_LOAD, true},
    [BF_ROLE_STORES] = {"stores", NOWHERE, BF_MIX_STORE, true},
    [BF_ROLE_INTEGER] = {"integer", NOWHERE, BF_MIX_INTEGER, true},
    [BF_ROLE_FLOAT] = {"floating point", NOWHERE, BF_MIX_FLOAT, false},
    [BF_ROLE_SIMD] = {"SIMD", NOWHERE, BF_MIX_SIMD, false},
    [BF_ROLE_MORE_SIMD] = {"integer SIMD", NOWHERE, BF_MIX_SIMD, false},
    [BF_ROLE_CRYPTO] = {"crypto", NOWHERE, BF_MIX_CRYPTO, false},
    [BF_ROLE_MORE_CRYPTO] = {"SHA", NOWHERE, BF_MIX_CRYPTO, false},
};

struct count {
    bool expected; /* some PMU should have it */
    double value;
    double share; /* of the run, that it was counted for */
};

static double rate(const struct bf_counter_reading *reading)
{
    return reading->value && reading->running_ns ? (double)reading->value / (double)reading->running_ns : BF_UNKNOWN;
}

/* What one PMU counted, less the discarded work that a speculative event includes. */
static double retired_value(const struct bf_pmu *pmu, const struct bf_counter_reading *readings, enum bf_role role)
{
    const struct bf_counter_reading *reading = &readings[role];
    if (reading->running_ns == 0 || (reading->value == 0 && roles[role].never_zero))
        return BF_UNKNOWN;
    if (!pmu->events[role].speculative)
        return (double)reading->value;
    return (double)reading->value * rate(&readings[BF_ROLE_INSTRUCTIONS]) / rate(&readings[BF_ROLE_SPECULATED]);
}

/* Each PMU's event is enabled for the whole run but runs only on its own cores, so the sum is scaled once. */
static struct count combine(const struct bf_pmus *pmus, const struct bf_readings *readings, enum bf_role role)
{
    struct count count = {.value = BF_UNKNOWN};
    double sum = 0, enabled_ns = 0, running_ns = 0;
    for (unsigned i = 0; i < pmus->count; i++) {
        count.expected |= pmus->pmus[i].events[role].present;
        double value = retired_value(&pmus->pmus[i], readings->events[i], role);
        if (!bf_known(value))
            continue;
        sum += value;
        enabled_ns = fmax(enabled_ns, (double)readings->events[i][role].enabled_ns);
        running_ns += (double)readings->events[i][role].running_ns;
    }
    if (running_ns > 0) {
        count.share = fmin(running_ns / enabled_ns, 1);
        count.value = round(sum / count.share);
    }
    return count;
}

static void store(const struct count *counts, struct bf_profile *profile)
{
    bool started[BF_MIX_COUNT] = {false};
    for (int role = 0; role < BF_ROLE_COUNT; role++) {
        int mix = roles[role].mix;
        if (roles[role].figure != NOWHERE)
            profile->figures[roles[role].figure] = counts[role].value;
        if (mix == NOWHERE || !counts[role].expected)
            continue;
        profile->mix[mix] = (started[mix] ? profile->mix[mix] : 0) + counts[role].value;
        started[mix] = true;
    }
}

/* A line may count as a prefetch and again when L1 asks for it on its way, but every line that is used passes L1. */
static double memory_fills(const struct count *counts)
{
    double misses = counts[BF_ROLE_LAST_LEVEL_MISSES].value;
    if (!counts[BF_ROLE_PREFETCH_MISSES].expected)
        return misses;
    double sum = misses + counts[BF_ROLE_PREFETCH_MISSES].value, most = counts[BF_ROLE_L1D_MISSES].value;
    return sum > most ? fmax(most, misses) : sum;
}

static void correct_mix(const struct bf_pmus *pmus, const struct count *counts, struct bf_profile *profile)
{
    bool fma_counts_twice = false, simd_has_crypto = false;
    for (unsigned i = 0; i < pmus->count; i++) {
        fma_counts_twice |= pmus->pmus[i].family->fma_counts_twice;
        simd_has_crypto |= pmus->pmus[i].family->simd_has_crypto;
    }
    double *mix = profile->mix;
    if (fma_counts_twice)
        bf_intel_mix_correct(profile, !counts[BF_ROLE_MORE_SIMD].expected);
    if (simd_has_crypto && bf_known(mix[BF_MIX_SIMD] + mix[BF_MIX_CRYPTO]))
        mix[BF_MIX_SIMD] = fmax(mix[BF_MIX_SIMD] - mix[BF_MIX_CRYPTO], 0);
}

static void warn_of_gaps(const struct count *counts, struct bf_profile *profile)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    double least_share = 1;
    for (int role = 0; role < BF_ROLE_COUNT; role++) {
        if (bf_known(counts[role].value))
            least_share = fmin(least_share, counts[role].share);
        else if (counts[role].expected && roles[role].name)
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", roles[role].name);
    }
    if (missing->len)
        bf_warn(profile->warnings, BF_WARNING_EVENTS_NOT_COUNTED, missing->str);
    bool is_short = profile->figures[BF_FIGURE_CPU_SECONDS] < SHORT_RUN_SECONDS;
    if (least_share < WHOLE_RUN)
        bf_warn(profile->warnings, is_short ? BF_WARNING_MULTIPLEXED_SHORT_RUN : BF_WARNING_MULTIPLEXED,
                BF_DETAIL("%.0f", 100 * least_share));
}

static void warn_of_cores(const struct bf_pmus *pmus, const struct bf_readings *readings, GPtrArray *warnings)
{
    const struct bf_pmu *busiest = pmus->pmus;
    double most_ns = 0, total_ns = 0;
    for (unsigned i = 0; i < pmus->count; i++) {
        double running_ns = (double)readings->events[i][BF_ROLE_INSTRUCTIONS].running_ns;
        total_ns += running_ns;
        if (running_ns > most_ns) {
            most_ns = running_ns;
            busiest = &pmus->pmus[i];
        }
    }
    if (busiest->family->counts_discarded)
        bf_warn(warnings, BF_WARNING_SPECULATIVE_COUNT, busiest->family->name);
    if (busiest->family->simd_as_float)
        bf_warn(warnings, BF_WARNING_SIMD_COUNTED_AS_FLOAT);
    if (most_ns < WHOLE_RUN * total_ns)
        bf_warn(warnings, BF_WARNING_MIXED_CORES, BF_DETAIL("%.0f", 100 * most_ns / total_ns), busiest->name,
                busiest->cpus);
}

void bf_readings_scale(const struct bf_pmus *pmus, const struct bf_readings *readings, struct bf_profile *profile)
{
    double cpu_seconds = profile->figures[BF_FIGURE_CPU_SECONDS];
    if (readings->task_seconds < 0.8 * cpu_seconds - LAUNCH_SECONDS) {
        bf_warn(profile->warnings, BF_WARNING_COUNTERS_DETACHED,
                BF_DETAIL("%.0f", 100 * readings->task_seconds / cpu_seconds));
        return;
    }
    struct count counts[BF_ROLE_COUNT];
    for (int role = 0; role < BF_ROLE_COUNT; role++)
        counts[role] = combine(pmus, readings, role);
    if (!bf_known(counts[BF_ROLE_INSTRUCTIONS].value)) {
        bf_warn(profile->warnings, BF_WARNING_NOTHING_COUNTED);
        return;
    }
    store(counts, profile);
    profile->figures[BF_FIGURE_MEMORY_FILLS] = memory_fills(counts);
    correct_mix(pmus, counts, profile);
    if (readings->busy_per_core > SHARED_CORE_THREADS)
        bf_warn(profile->warnings, BF_WARNING_CORES_SHARED);
    warn_of_gaps(counts, profile);
    warn_of_cores(pmus, readings, profile->warnings);
}
