#include "model/estimators.h"

#include "model/cpu/replay.h"
#include "model/kernel/kernel.h"

/* For a run that is all translated: the spreads of the held-out programs in the docs on translation, rounded up. */
static const struct {
    double to_64_bit, to_32_bit;
} across_families = {0.08, 0.14}, within_family = {0.13, 0.09};
/* For a run whose micro-ops are all approximations; assumed. */
static const double approximated_spread = 0.7;
/* A division's time depends on its operands, which a trace does not hold. */
static const double division_spread = 0.35;
static const double approximated_share_to_mention = 0.05;

/* The features that change what a compiler or a library would run in place of code of another instruction set. */
static const unsigned translated_features = BF_FEATURE(CRYPTO);

struct bf_trace_estimator {
    const struct bf_profile *profile;
    double parallelism;                         /* how many threads have work on average, given a core for each */
    struct bf_replay *replays[BF_ISA_COUNT][2]; /* by userland and crypto, each made when first needed */
};

/* The run with a core for each thread, on which every instruction takes the same time. */
static struct bf_schedule ideal_schedule(const struct bf_trace *trace, double instructions_per_second)
{
    unsigned threads = trace->threads->len;
    g_autofree double *seconds = g_new(double, threads), *pace = g_new(double, threads);
    for (unsigned i = 0; i < threads; i++) {
        seconds[i] = (double)g_array_index(trace->threads, struct bf_thread, i).instructions / instructions_per_second;
        pace[i] = i + 1;
    }
    return bf_schedule_run(trace, seconds, (struct bf_pace){pace, threads}, NULL);
}

struct bf_waiting bf_trace_estimator_waiting(const struct bf_trace_estimator *estimator)
{
    const struct bf_trace *trace = estimator->profile->trace;
    return (struct bf_waiting){bf_known(bf_pacing_of(trace, 0).cycles),
                               ideal_schedule(trace, INFINITY).outside_seconds};
}

struct bf_trace_estimator *bf_trace_estimator_new(const struct bf_profile *profile)
{
    struct bf_trace_estimator *estimator = g_new0(struct bf_trace_estimator, 1);
    estimator->profile = profile;
    struct bf_schedule run = ideal_schedule(profile->trace, BF_NOMINAL_INSTRUCTIONS_PER_SECOND);
    estimator->parallelism =
        run.core_seconds / fmax(run.seconds - run.sleep_seconds - run.outside_seconds, G_MINDOUBLE);
    return estimator;
}

void bf_trace_estimator_free(struct bf_trace_estimator *estimator)
{
    if (!estimator)
        return;
    for (int userland = 0; userland < BF_ISA_COUNT; userland++)
        for (int crypto = 0; crypto < 2; crypto++)
            bf_replay_free(estimator->replays[userland][crypto]);
    g_free(estimator);
}

static struct bf_replay *replay_for(struct bf_trace_estimator *estimator, const struct bf_estimate *estimate)
{
    unsigned features = estimate->target.board->features & translated_features;
    if (estimate->userland == estimator->profile->isa)
        features = 0;
    struct bf_replay **replay = &estimator->replays[estimate->userland][features != 0];
    if (!*replay)
        *replay = bf_replay_new(estimator->profile, estimate->userland, features);
    return *replay;
}

/* The run on one cluster, with kernel time among the causes and in `thread_seconds`, which may be NULL. */
static struct bf_cost run_on(struct bf_replay *replay, const struct bf_trace *trace, const struct bf_cluster *cluster,
                             const struct bf_memory_system *memory, double *thread_seconds)
{
    struct bf_cost time = bf_replay_run(replay, cluster, memory, thread_seconds);
    /* Calibration work is modelled more coarsely than a trace, so it corrects only a core that has no model. */
    double correction = cluster->stands_for ? bf_work_correction(&bf_fitted, cluster, memory) : 1;
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        time.cycles[cause] *= correction;
    time.total_cycles *= correction;
    for (unsigned i = 0; i < trace->threads->len; i++) {
        double kernel =
            bf_kernel_thread_cycles(&g_array_index(trace->threads, struct bf_thread, i), cluster->core, memory);
        time.cycles[BF_CAUSE_KERNEL] += kernel;
        time.total_cycles += kernel;
        if (thread_seconds)
            thread_seconds[i] = (thread_seconds[i] * correction + kernel) / memory->hertz;
    }
    return time;
}

struct contended_run {
    struct bf_replay *replay;
    const struct bf_trace *trace;
    const struct bf_cluster *fastest;
    struct bf_cost time; /* on the fastest cluster, as threads usually find it */
};

static struct bf_thread_cost contended_cost(void *context, const struct bf_cluster *cluster,
                                            const struct bf_memory_system *memory)
{
    struct contended_run *run = context;
    struct bf_cost time = run_on(run->replay, run->trace, cluster, memory, NULL);
    if (cluster == run->fastest)
        run->time = time;
    return (struct bf_thread_cost){time.total_cycles / memory->hertz, time.dram_bytes};
}

static double translation_spread(enum bf_isa recorded, enum bf_isa userland)
{
    if (recorded == userland)
        return 0;
    if (bf_isa_same_family(recorded, userland))
        return bf_is_32_bit(userland) ? within_family.to_32_bit : within_family.to_64_bit;
    return bf_is_32_bit(userland) ? across_families.to_32_bit : across_families.to_64_bit;
}

void bf_trace_estimator_estimate(struct bf_trace_estimator *estimator, const struct bf_platform *platform,
                                 struct bf_estimate *estimate, GPtrArray *warnings)
{
    const struct bf_trace *trace = estimator->profile->trace;
    const struct bf_target *target = &platform->target;
    g_autofree double *thread_seconds = g_new(double, trace->threads->len);
    struct contended_run run = {.replay = replay_for(estimator, estimate), .trace = trace, .fastest = target->cluster};
    run.time = run_on(run.replay, trace, target->cluster, platform->memory, thread_seconds);

    struct bf_thread_cost alone = {run.time.total_cycles / platform->memory->hertz, run.time.dram_bytes};
    g_autofree double *pace = bf_pace_of(platform, alone, estimator->parallelism, contended_cost, &run);
    g_autofree struct bf_turn *turns = bf_turns_new(trace);
    struct bf_pace cores = {pace, bf_target_cores(target)};
    struct bf_schedule schedule = bf_schedule_run(trace, thread_seconds, cores, turns);

    struct bf_code_totals totals = bf_replay_totals(run.replay);
    estimate->instructions = totals.instructions;
    estimate->seconds = schedule.seconds;
    estimate->sleep_seconds = schedule.sleep_seconds;
    estimate->outside_seconds = schedule.outside_seconds;
    bf_estimate_set_causes(estimate, schedule.core_seconds, &run.time);

    double translation = translation_spread(estimator->profile->isa, estimate->userland) * totals.translated_share;
    double approximation = approximated_spread * sqrt(totals.approximated_share);
    double division_cycles = totals.divisions * target->cluster->core->timings[BF_OP_DIV32].latency;
    double division = division_spread * fmin(division_cycles / fmax(run.time.total_cycles, 1), 1);
    double factor = bf_estimate_set_range(
        estimate, hypot(hypot(run.time.sampling_error, division), hypot(translation, approximation)));
    estimate->rhythm = bf_rhythm_of(&(struct bf_run_times){trace, thread_seconds, cores, schedule, turns}, factor);
    if (totals.approximated_share >= approximated_share_to_mention && totals.translated_share > 0.5)
        bf_warn(warnings, BF_WARNING_APPROXIMATE_TRANSLATION, bf_arch(estimate->userland)->userland,
                bf_arch(estimate->userland)->family);
}

static void scale_to(double *parts, unsigned count, double total)
{
    double sum = G_MINDOUBLE;
    for (unsigned i = 0; i < count; i++)
        sum += parts[i];
    for (unsigned i = 0; i < count; i++)
        parts[i] = parts[i] / sum * total;
}

struct bf_attribution bf_trace_estimator_attribute(struct bf_trace_estimator *estimator,
                                                   const struct bf_memory_system *memory,
                                                   const struct bf_estimate *estimate)
{
    const struct bf_trace *trace = estimator->profile->trace;
    const struct bf_cluster *cluster = estimate->target.cluster;
    struct bf_replay *replay = replay_for(estimator, estimate);
    struct bf_attribution parts = {.block_seconds = bf_replay_block_cycles(replay, cluster, memory),
                                   .thread_seconds = g_new(double, trace->threads->len)};
    run_on(replay, trace, cluster, memory, parts.thread_seconds);
    scale_to(parts.block_seconds, trace->blocks->len, estimate->user_seconds);
    scale_to(parts.thread_seconds, trace->threads->len,
             estimate->user_seconds + estimate->cause_seconds[BF_CAUSE_KERNEL]);
    return parts;
}
