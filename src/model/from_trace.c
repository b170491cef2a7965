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
/* Another reading that changes the time by less than this factor is within the spreads above, which were measured on
 * programs with such code. One that changes less than this share of the instructions is not even timed. */
static const double doubt_to_mention = 1.2, doubted_share_to_time = 0.05;
static const enum bf_warning_id doubt_warnings[BF_DOUBT_COUNT] = {
    [BF_DOUBT_DIVISION] = BF_WARNING_WIDE_DIVISION,
    [BF_DOUBT_LONG_DOUBLE] = BF_WARNING_LONG_DOUBLE,
    [BF_DOUBT_HAND_VECTORS] = BF_WARNING_HAND_WRITTEN_VECTORS,
    [BF_DOUBT_MATH_CALLS] = BF_WARNING_INLINED_MATH,
};

/* The features that change what a compiler or a library would run in place of code of another instruction set. */
static const unsigned translated_features = BF_FEATURE(CRYPTO);

struct bf_trace_estimator {
    const struct bf_profile *profile;
    double parallelism; /* how many threads have work on average, given a core for each */
    struct bf_replay *replays[BF_ISA_COUNT][2][BF_READING_COUNT]; /* by userland and crypto; made when needed */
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
            for (int reading = 0; reading < BF_READING_COUNT; reading++)
                bf_replay_free(estimator->replays[userland][crypto][reading]);
    g_free(estimator);
}

static struct bf_replay *replay_for(struct bf_trace_estimator *estimator, const struct bf_estimate *estimate,
                                    enum bf_code_reading reading)
{
    unsigned features = estimate->target.board->features & translated_features;
    if (estimate->userland == estimator->profile->isa)
        features = 0;
    struct bf_replay **replay = &estimator->replays[estimate->userland][features != 0][reading];
    if (!*replay)
        *replay = bf_replay_new(estimator->profile, estimate->userland, features, reading);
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

static double busy_seconds(struct bf_schedule schedule)
{
    return fmax(schedule.seconds - schedule.sleep_seconds - schedule.outside_seconds, G_MINDOUBLE);
}

/* The time at work in another reading of the code, over that in the likely one; 1 if they are close. Warns if not. */
static double doubt_factor(struct bf_trace_estimator *estimator, const struct bf_platform *platform,
                           const struct bf_run_times *likely, enum bf_code_reading reading,
                           struct bf_estimate *estimate)
{
    struct bf_code_totals totals = bf_replay_totals(replay_for(estimator, estimate, BF_READING_LIKELY));
    const double *doubted = totals.doubted_instructions[reading];
    double all = 0, instructions = fmax(totals.instructions, 1);
    for (int doubt = 0; doubt < BF_DOUBT_COUNT; doubt++)
        all += doubted[doubt];
    /* A trace of a scalar loop cannot be replayed as vectors, so that gain goes by the count of instructions. */
    double factor = fmax(1 - doubted[BF_DOUBT_MATH_CALLS] / instructions, 0.25);
    if (all - doubted[BF_DOUBT_MATH_CALLS] >= doubted_share_to_time * instructions) {
        g_autofree double *thread_seconds = g_new(double, likely->trace->threads->len);
        run_on(replay_for(estimator, estimate, reading), likely->trace, platform->target.cluster, platform->memory,
               thread_seconds);
        factor *= busy_seconds(bf_schedule_run(likely->trace, thread_seconds, likely->pace, NULL)) /
                  busy_seconds(likely->schedule);
    }
    if ((reading == BF_READING_SLOWEST ? factor : 1 / factor) < doubt_to_mention)
        return 1;
    for (int doubt = 0; doubt < BF_DOUBT_COUNT; doubt++)
        if (doubted[doubt] >= all / BF_DOUBT_COUNT)
            bf_warn(estimate->warnings, doubt_warnings[doubt], bf_arch(estimate->userland)->userland);
    return factor;
}

void bf_trace_estimator_estimate(struct bf_trace_estimator *estimator, const struct bf_platform *platform,
                                 struct bf_estimate *estimate, GPtrArray *warnings)
{
    const struct bf_trace *trace = estimator->profile->trace;
    const struct bf_target *target = &platform->target;
    g_autofree double *thread_seconds = g_new(double, trace->threads->len);
    struct contended_run run = {
        .replay = replay_for(estimator, estimate, BF_READING_LIKELY), .trace = trace, .fastest = target->cluster};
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
    struct bf_run_times times = {trace, thread_seconds, cores, schedule, turns};
    estimate->rhythm = bf_rhythm_of(&times, factor);
    double slow = doubt_factor(estimator, platform, &times, BF_READING_SLOWEST, estimate);
    bf_estimate_stretch_range(estimate, doubt_factor(estimator, platform, &times, BF_READING_QUICKEST, estimate), slow);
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
    struct bf_replay *replay = replay_for(estimator, estimate, BF_READING_LIKELY);
    struct bf_attribution parts = {.block_seconds = bf_replay_block_cycles(replay, cluster, memory),
                                   .thread_seconds = g_new(double, trace->threads->len)};
    run_on(replay, trace, cluster, memory, parts.thread_seconds);
    scale_to(parts.block_seconds, trace->blocks->len, estimate->user_seconds);
    scale_to(parts.thread_seconds, trace->threads->len,
             estimate->user_seconds + estimate->cause_seconds[BF_CAUSE_KERNEL]);
    return parts;
}
