#include "model/from_counts.h"

#include "model/analytic/user_cost.h"
#include "model/kernel.h"
#include "model/pace.h"
#include "model/range.h"

/* Assumed standard deviations of log(time) that the fit cannot show, since it was made on one machine: from another
 * make of core and of counters, and far more where the machine is a guess. */
static const double other_host_spread = 0.1;
static const double guessed_host_spreads[] = {[BF_SOURCE_DESKTOP] = 0.35, [BF_SOURCE_SOME_ARM] = 0.9};
/* Assumed: for code with no branches that is rebuilt to or from 32 bits. */
static const double straight_rebuild_spread = 0.6;
/* Assumed: what a desktop takes for an instruction of the kernel's. */
static const double desktop_kernel_cycles_per_instruction = 1;

struct run {
    const struct bf_profile *profile;
    const struct bf_source *source;
    const struct bf_estimate *estimate;
    struct bf_cost cost; /* on the target's own cluster, as threads usually find it */
};

static double kernel_cycles(const struct run *run, const struct bf_core *core, const struct bf_memory_system *memory)
{
    const double *figures = run->profile->figures;
    const struct bf_cluster *taken_on = run->source->board.cluster;
    if (!bf_known(figures[BF_FIGURE_CPU_SECONDS] + figures[BF_FIGURE_SYSTEM_SECONDS])) {
        struct bf_kernel_work work = {.page_faults = bf_known_or(figures[BF_FIGURE_PAGE_FAULTS], 0)};
        return bf_kernel_cycles(work, core, memory);
    }
    double source_cycles =
        figures[BF_FIGURE_CPU_SECONDS] * (1 - bf_profile_user_share(run->profile)) * run->source->hertz;
    double instructions = source_cycles / (taken_on ? taken_on->core->parameters[BF_CORE_KERNEL_CYCLES_PER_INSTRUCTION]
                                                    : desktop_kernel_cycles_per_instruction);
    return instructions * core->parameters[BF_CORE_KERNEL_CYCLES_PER_INSTRUCTION];
}

static struct bf_thread_cost thread_cost(void *context, const struct bf_cluster *cluster,
                                         const struct bf_memory_system *memory)
{
    struct run *run = context;
    struct bf_cost cost = bf_user_cost(&bf_fitted, run->profile, run->source, run->estimate->userland, cluster, memory);
    cost.cycles[BF_CAUSE_KERNEL] = kernel_cycles(run, cluster->core, memory);
    cost.total_cycles += cost.cycles[BF_CAUSE_KERNEL];
    if (cluster == run->estimate->target.cluster)
        run->cost = cost;
    return (struct bf_thread_cost){cost.total_cycles / memory->hertz, cost.dram_bytes};
}

static double evidence_spread(const struct run *run)
{
    const double *figures = run->profile->figures;
    const struct bf_fitted_userland *fit = bf_fitted_userland(&bf_fitted, run->estimate->userland);
    double guess = guessed_host_spreads[run->source->kind];
    if (!bf_known(figures[BF_FIGURE_INSTRUCTIONS]))
        return hypot(hypot(fit->time_spread, other_host_spread), guess);

    double spread = hypot(fit->counts_spread, other_host_spread);
    if ((run->estimate->userland == BF_ISA_ARM) != (run->profile->isa == BF_ISA_ARM))
        spread = hypot(spread, straight_rebuild_spread * bf_straightness(run->profile));
    unsigned missing = bf_missing_clues(run->profile, run->source);
    for (int clue = 0; clue < BF_CLUE_COUNT; clue++) {
        /* Cycles that follow from a time and a guessed clock are half a clue. */
        bool guessed = clue == BF_CLUE_CYCLES && !bf_known(figures[BF_FIGURE_CYCLES]) && guess > 0;
        spread = hypot(spread, bf_fitted.clue_spreads[clue] * (missing >> clue & 1 ? 1 : guessed ? 0.5 : 0));
    }
    return spread;
}

/* How many threads had work on average, counting those that queued for a core of the host. */
static double parallelism_of(const struct bf_profile *profile)
{
    const double *figures = profile->figures;
    double wanted = figures[BF_FIGURE_CPU_SECONDS] + bf_known_or(figures[BF_FIGURE_QUEUED_SECONDS], 0);
    double parallelism = figures[BF_FIGURE_ELAPSED_SECONDS] > 0 ? wanted / figures[BF_FIGURE_ELAPSED_SECONDS] : 1;
    return fmax(fmin(parallelism, figures[BF_FIGURE_THREADS]), 1);
}

void bf_estimate_from_counts(const struct bf_profile *profile, const struct bf_source *source,
                             struct bf_estimate *estimate)
{
    const struct bf_target *target = &estimate->target;
    struct bf_memory_system memory = bf_memory_system_of(target->cluster, target->mhz);
    struct run run = {.profile = profile, .source = source, .estimate = estimate};
    struct bf_thread_cost alone = thread_cost(&run, target->cluster, &memory);
    double parallelism = parallelism_of(profile), threads = fmin(parallelism, bf_target_cores(target));
    g_autofree double *paces = bf_pace_of(target, alone, parallelism, thread_cost, &run);
    double fewer = paces[(int)floor(threads) - 1], more = paces[(int)ceil(threads) - 1];
    double busy_seconds = alone.seconds / (fewer + (threads - floor(threads)) * (more - fewer));

    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        estimate->cause_seconds[cause] =
            busy_seconds * threads * run.cost.cycles[cause] / fmax(run.cost.total_cycles, G_MINDOUBLE);
    estimate->user_seconds = busy_seconds * threads - estimate->cause_seconds[BF_CAUSE_KERNEL];
    estimate->instructions = run.cost.instructions;
    estimate->sleep_seconds = 0;
    /* Totals cannot tell a sleep from a wait for the world outside. */
    estimate->outside_seconds = bf_profile_waiting_seconds(profile);
    estimate->seconds = busy_seconds + estimate->outside_seconds;
    bf_estimate_set_range(estimate, evidence_spread(&run));
    /* The wait may have been for a core of a busy host, or for a clock, and then a slow board's work fills it. */
    double busy_low = estimate->seconds_low - estimate->outside_seconds;
    bool certain_wait = bf_known(profile->figures[BF_FIGURE_QUEUED_SECONDS]);
    estimate->seconds_low = certain_wait ? fmax(busy_low, estimate->outside_seconds) : busy_low;
}
