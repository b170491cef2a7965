#include "model/estimators.h"

#include "model/analytic/blind_spots.h"
#include "model/kernel/kernel.h"

/* Assumed standard deviations of log(time) that the fit cannot show, since it was made on one machine: from another
 * make of core and of counters, and far more where the machine is a guess. */
static const double other_host_spread = 0.1;
static const double guessed_host_spreads[] = {[BF_SOURCE_DESKTOP] = 0.35, [BF_SOURCE_UNKNOWN_BOARD] = 0.9};
/* Assumed: for code with no branches that is rebuilt to or from 32 bits. */
static const double straight_line_rebuild_spread = 0.6;
/* Assumed: for cycles that may be those of Apple's cores, which do up to twice as much in one. */
static const double mac_spread = 0.25;
/* Assumed: a thread that shares its core takes 1.5 times the cycles, and an estimate grows by up to as much. */
static const double shared_core_factor = 1.5;

struct run {
    const struct bf_profile *profile;
    const struct bf_source *source;
    enum bf_isa userland;
    struct bf_cost cost; /* on the fastest cluster, as threads usually find it */
};

static struct bf_cost cost_on(const struct run *run, const struct bf_cluster *cluster,
                              const struct bf_memory_system *memory)
{
    struct bf_cost cost = bf_user_cost(&bf_fitted, run->profile, run->source, run->userland, cluster, memory);
    cost.cycles[BF_CAUSE_KERNEL] =
        bf_kernel_total_cycles(run->profile, run->source->board.cluster, run->source->hertz, cluster->core, memory);
    cost.total_cycles += cost.cycles[BF_CAUSE_KERNEL];
    return cost;
}

/* The time that the work takes when it is shared evenly among `threads`, which need not be whole. */
static double seconds_at_work(struct run *run, const struct bf_platform *platform, double parallelism, double threads)
{
    const struct bf_cluster *clusters = platform->target.cluster;
    struct bf_topology machine = bf_topology_of(platform, parallelism);
    run->cost = cost_on(run, clusters, platform->memory);
    struct bf_effort alone = {run->cost.total_cycles / platform->memory->hertz, run->cost.dram_bytes};
    struct bf_effort crowded[BF_MAX_CLUSTERS] = {alone};
    double unplaced = ceil(threads) * machine.instances;
    for (unsigned i = 0; i < machine.cluster_count && unplaced > 0; unplaced -= machine.clusters[i++].cores) {
        if (i == 0 && machine.clusters[i].crowd == 1)
            continue;
        struct bf_memory_system memory = bf_crowded_memory(platform, &machine, i);
        struct bf_cost cost = cost_on(run, clusters + i, &memory);
        crowded[i] = (struct bf_effort){cost.total_cycles / memory.hertz, cost.dram_bytes};
        if (i == 0)
            run->cost = cost;
    }
    double fewer = bf_throughput(&machine, (unsigned)floor(threads), alone, crowded);
    double more = bf_throughput(&machine, (unsigned)ceil(threads), alone, crowded);
    return alone.seconds / (fewer + (threads - floor(threads)) * (more - fewer));
}

static double evidence_spread(const struct run *run)
{
    const double *figures = run->profile->figures;
    const struct bf_fitted_userland *fit = bf_fitted_userland(&bf_fitted, run->userland);
    double guess = guessed_host_spreads[run->source->kind];
    if (!bf_known(figures[BF_FIGURE_INSTRUCTIONS]))
        return hypot(hypot(fit->time_spread, other_host_spread), guess);

    double spread = hypot(fit->counts_spread, other_host_spread);
    if (bf_is_32_bit(run->userland) != bf_is_32_bit(run->profile->isa))
        spread = hypot(spread, straight_line_rebuild_spread * bf_straight_line_share(&bf_fitted, run->profile));
    if (bf_warnings_find(run->profile->warnings, BF_WARNING_MACOS_COUNTS))
        spread = hypot(spread, mac_spread);
    unsigned missing = bf_missing_events(run->profile, run->source);
    for (int event = 0; event < BF_HW_EVENT_COUNT; event++) {
        /* Cycles that follow from a time and a guessed clock add half the spread of missing ones. */
        bool guessed = event == BF_HW_CYCLES && !bf_known(figures[BF_FIGURE_CYCLES]) && guess > 0;
        spread = hypot(spread, bf_fitted.missing_event_spreads[event] * (missing >> event & 1 ? 1 : guessed ? 0.5 : 0));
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
                             const struct bf_platform *platform, struct bf_estimate *estimate)
{
    const struct bf_target *target = &platform->target;
    struct run run = {.profile = profile, .source = source, .userland = estimate->userland};
    double parallelism = parallelism_of(profile), threads = fmin(parallelism, bf_target_cores(target));
    double busy_seconds = seconds_at_work(&run, platform, parallelism, threads);

    bf_estimate_set_causes(estimate, busy_seconds * threads, &run.cost);
    estimate->instructions = run.cost.instructions;
    /* Totals cannot tell a sleep from a wait for the world outside, so all waiting counts as the latter. */
    estimate->outside_seconds = bf_profile_waiting_seconds(profile);
    estimate->seconds = busy_seconds + estimate->outside_seconds;
    bf_estimate_set_range(estimate, evidence_spread(&run));
    double factor = bf_blind_spot_factor(profile, source, run.userland, target->cluster, platform->memory, &run.cost,
                                         estimate->warnings);
    double user_share = 1 - run.cost.cycles[BF_CAUSE_KERNEL] / fmax(run.cost.total_cycles, G_MINDOUBLE);
    estimate->seconds_high += (estimate->seconds_high - estimate->outside_seconds) * user_share * (factor - 1);
    /* The wait may have been for a core of a busy host, or for a clock, and then a slow board's work fills it. */
    double busy_low = estimate->seconds_low - estimate->outside_seconds;
    if (bf_warnings_find(profile->warnings, BF_WARNING_CORES_SHARED))
        busy_low /= shared_core_factor;
    bool certain_wait = bf_known(profile->figures[BF_FIGURE_QUEUED_SECONDS]);
    estimate->seconds_low = certain_wait ? fmax(busy_low, estimate->outside_seconds) : busy_low;
    if (!bf_known(profile->figures[BF_FIGURE_ELAPSED_SECONDS]))
        estimate->outside_seconds = BF_UNKNOWN;
}
