#include "model/from_counts.h"

#include "model/kernel.h"
#include "model/pace.h"
#include "model/range.h"
#include "model/wording.h"

/* Assumed for whatever was not counted: a desktop's clock, and the rates of a typical program on it. */
static const double assumed_hertz = 3.5e9, assumed_instructions_per_cycle = 2.2;
static const double assumed_mispredict_rate = 0.004, assumed_l1_miss_rate = 0.008, assumed_far_miss_share = 0.01;
static const double assumed_host_cache_bytes = 16 << 20, host_l1_bytes = 32 << 10;
/* Assumed share of a miss's latency that neither prefetch nor overlap hides. */
static const double exposed_miss_share = 0.5;

struct counts {
    double instructions, mispredicts, l1_misses, far_misses, host_cache_bytes;
    double spread;
};

static struct counts counts_of(const struct bf_profile *profile)
{
    const double *figures = profile->figures;
    double hertz = bf_known_or(profile->host.mhz * 1e6, assumed_hertz);
    double seconds = bf_known_or(figures[BF_FIGURE_USER_SECONDS], figures[BF_FIGURE_CPU_SECONDS]);
    struct counts counts = {.spread = bf_known(figures[BF_FIGURE_INSTRUCTIONS]) ? 0.3 : 0.4};
    counts.instructions =
        bf_known_or(figures[BF_FIGURE_INSTRUCTIONS], seconds * hertz * assumed_instructions_per_cycle);
    counts.mispredicts = bf_known_or(figures[BF_FIGURE_BRANCH_MISSES], counts.instructions * assumed_mispredict_rate);
    counts.l1_misses = bf_known_or(figures[BF_FIGURE_L1D_MISSES], counts.instructions * assumed_l1_miss_rate);
    counts.far_misses = bf_known_or(figures[BF_FIGURE_LAST_LEVEL_MISSES], counts.l1_misses * assumed_far_miss_share);
    counts.host_cache_bytes = bf_known_or(profile->host.last_level_cache_bytes, assumed_host_cache_bytes);
    return counts;
}

/* Misses fall as a power of the cache's size, between the host's first level and its last. */
static double misses_past(const struct counts *counts, double capacity_bytes)
{
    double position = log(capacity_bytes / host_l1_bytes) / log(fmax(counts->host_cache_bytes / host_l1_bytes, 2));
    double fall = CLAMP((counts->far_misses + 1) / (counts->l1_misses + 1), 1e-3, 1);
    return counts->l1_misses * pow(fall, CLAMP(position, 0, 1));
}

static double user_cycles(const struct counts *counts, const struct bf_core *core,
                          const struct bf_memory_system *memory, double *cycles)
{
    const double *parameter = core->parameters;
    cycles[BF_CAUSE_ISSUE] = counts->instructions / parameter[BF_CORE_WIDTH];
    cycles[BF_CAUSE_DEPENDENCIES] = counts->instructions * (parameter[BF_CORE_REORDER_WINDOW] > 0 ? 0.15 : 0.5);
    cycles[BF_CAUSE_BRANCHES] = counts->mispredicts * parameter[BF_CORE_MISPREDICT_PENALTY];
    double total = cycles[BF_CAUSE_ISSUE] + cycles[BF_CAUSE_DEPENDENCIES] + cycles[BF_CAUSE_BRANCHES];
    for (int level = BF_LEVEL_L2; level < BF_LEVEL_COUNT; level++) {
        double served = misses_past(counts, memory->capacity_bytes[level - 1]) -
                        (level < BF_LEVEL_DRAM ? misses_past(counts, memory->capacity_bytes[level]) : 0);
        total += cycles[BF_CAUSE_L1 + level] = served * memory->extra_cycles[level] * exposed_miss_share;
    }
    return total;
}

void bf_estimate_from_counts(const struct bf_profile *profile, struct bf_estimate *estimate, GPtrArray *warnings)
{
    const struct bf_target *target = &estimate->target;
    const double *figures = profile->figures;
    struct counts counts = counts_of(profile);
    struct bf_memory_system memory = bf_memory_system_of(target->cluster, target->mhz);
    double cycles[BF_CAUSE_COUNT] = {0};
    estimate->user_seconds = user_cycles(&counts, target->cluster->core, &memory, cycles) / memory.hertz;
    struct bf_kernel_work work = {.page_faults = bf_known_or(figures[BF_FIGURE_PAGE_FAULTS], 0)};
    cycles[BF_CAUSE_KERNEL] = bf_kernel_cycles(work, target->cluster->core, &memory);
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        estimate->cause_seconds[cause] = cycles[cause] / memory.hertz;

    double cpu_seconds = figures[BF_FIGURE_CPU_SECONDS], elapsed = figures[BF_FIGURE_ELAPSED_SECONDS];
    double parallelism = fmin(fmax(cpu_seconds / elapsed, 1), bf_target_cores(target));
    estimate->instructions = counts.instructions;
    estimate->sleep_seconds = 0;
    estimate->outside_seconds = fmax(elapsed - cpu_seconds, 0);
    estimate->seconds =
        estimate->outside_seconds + (estimate->user_seconds + estimate->cause_seconds[BF_CAUSE_KERNEL]) / parallelism;
    bf_estimate_set_range(estimate, counts.spread);
    if (!bf_known(figures[BF_FIGURE_INSTRUCTIONS]) && !bf_known(profile->host.mhz))
        bf_warn_assumed_host(warnings, assumed_hertz);
}
