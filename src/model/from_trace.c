#include "model/from_trace.h"

#include "model/analytic/work.h"
#include "model/cpu/replay.h"
#include "model/kernel.h"
#include "model/pace.h"
#include "model/range.h"
#include "model/schedule.h"
#include "model/wording.h"

/* Standard deviations of log(time) for a run that is all translated, by the recorded instruction set and the userland.
 * They are the spreads of the held-out programs in docs/translation.md, rounded up. */
static const double translation_spreads[BF_ISA_COUNT][BF_ISA_COUNT] = {
    [BF_ISA_X86_64] = {[BF_ISA_AARCH64] = 0.08, [BF_ISA_ARM] = 0.14},
    [BF_ISA_AARCH64] = {[BF_ISA_ARM] = 0.09},
    [BF_ISA_ARM] = {[BF_ISA_AARCH64] = 0.13},
};
/* The same for a run that is all doubtful; assumed. */
static const double doubtful_spread = 0.7;
/* A division's time depends on its operands, which a trace does not hold. */
static const double division_spread = 0.35;
static const double doubtful_share_to_mention = 0.05;

/* The features that change what a compiler or a library would run in place of code of another instruction set. */
static const unsigned translated_features = BF_FEATURE(CRYPTO);

struct bf_trace_estimator {
    const struct bf_profile *profile;
    double parallelism;
    struct bf_replay *replays[BF_ISA_COUNT][2]; /* by userland and crypto, each made when first needed */
};

/* How many threads have work on average, given a core for each. */
static double mean_parallelism(const struct bf_trace *trace)
{
    unsigned threads = trace->threads->len;
    g_autofree double *seconds = g_new(double, threads), *pace = g_new(double, threads);
    for (unsigned i = 0; i < threads; i++) {
        double instructions = (double)g_array_index(trace->threads, struct bf_thread, i).instructions;
        seconds[i] = instructions / BF_NOMINAL_INSTRUCTIONS_PER_SECOND;
        pace[i] = i + 1;
    }
    struct bf_schedule run = bf_schedule_run(trace, seconds, (struct bf_pace){pace, threads}, NULL);
    return run.core_seconds / fmax(run.seconds - run.sleep_seconds - run.outside_seconds, G_MINDOUBLE);
}

struct bf_trace_estimator *bf_trace_estimator_new(const struct bf_profile *profile)
{
    struct bf_trace_estimator *estimator = g_new0(struct bf_trace_estimator, 1);
    estimator->profile = profile;
    estimator->parallelism = mean_parallelism(profile->trace);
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

static double kernel_cycles(const struct bf_thread *thread, const struct bf_cluster *cluster,
                            const struct bf_memory_system *memory)
{
    struct bf_kernel_work work = {.system_calls = (double)thread->system_calls,
                                  .copied_bytes = (double)thread->kernel_bytes,
                                  .page_faults = (double)thread->page_faults,
                                  .spawns = thread->spawns};
    return bf_kernel_cycles(work, cluster->core, memory);
}

static void scale_time(struct bf_replay_time *time, double *thread_cycles, unsigned threads, double factor)
{
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        time->cycles[cause] *= factor;
    time->total_cycles *= factor;
    for (unsigned i = 0; thread_cycles && i < threads; i++)
        thread_cycles[i] *= factor;
}

/* The run on one cluster, with kernel time among the causes and in `thread_seconds`, which may be NULL. */
static struct bf_replay_time run_on(struct bf_replay *replay, const struct bf_trace *trace,
                                    const struct bf_cluster *cluster, const struct bf_memory_system *memory,
                                    double *thread_seconds)
{
    struct bf_replay_time time = bf_replay_run(replay, cluster, memory, thread_seconds);
    /* Calibration work is modelled more coarsely than a trace, so it corrects only a core that has no model. */
    if (cluster->stands_for)
        scale_time(&time, thread_seconds, trace->threads->len, bf_work_correction(&bf_fitted, cluster));
    for (unsigned i = 0; i < trace->threads->len; i++) {
        double kernel = kernel_cycles(&g_array_index(trace->threads, struct bf_thread, i), cluster, memory);
        time.cycles[BF_CAUSE_KERNEL] += kernel;
        time.total_cycles += kernel;
        if (thread_seconds)
            thread_seconds[i] = (thread_seconds[i] + kernel) / memory->hertz;
    }
    return time;
}

struct crowded_run {
    struct bf_replay *replay;
    const struct bf_trace *trace;
    const struct bf_cluster *fastest;
    struct bf_replay_time time; /* on the fastest cluster, as threads usually find it */
};

static struct bf_thread_cost crowded_cost(void *context, const struct bf_cluster *cluster,
                                          const struct bf_memory_system *memory)
{
    struct crowded_run *run = context;
    struct bf_replay_time time = run_on(run->replay, run->trace, cluster, memory, NULL);
    if (cluster == run->fastest)
        run->time = time;
    return (struct bf_thread_cost){time.total_cycles / memory->hertz, time.dram_bytes};
}

void bf_trace_estimator_run(struct bf_trace_estimator *estimator, struct bf_estimate *estimate, GPtrArray *warnings)
{
    const struct bf_trace *trace = estimator->profile->trace;
    const struct bf_target *target = &estimate->target;
    struct bf_memory_system memory = bf_memory_system_of(target->cluster, target->mhz);
    g_autofree double *thread_seconds = g_new(double, trace->threads->len);
    struct crowded_run run = {.replay = replay_for(estimator, estimate), .trace = trace, .fastest = target->cluster};
    run.time = run_on(run.replay, trace, target->cluster, &memory, thread_seconds);

    struct bf_thread_cost alone = {run.time.total_cycles / memory.hertz, run.time.dram_bytes};
    g_autofree double *pace = bf_pace_of(target, alone, estimator->parallelism, crowded_cost, &run);
    g_autofree struct bf_turn *turns = bf_turns_new(trace);
    struct bf_pace cores = {pace, bf_target_cores(target)};
    struct bf_schedule schedule = bf_schedule_run(trace, thread_seconds, cores, turns);

    struct bf_replay_totals totals = bf_replay_totals(run.replay);
    estimate->instructions = totals.instructions;
    estimate->seconds = schedule.seconds;
    estimate->sleep_seconds = schedule.sleep_seconds;
    estimate->outside_seconds = schedule.outside_seconds;
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        estimate->cause_seconds[cause] =
            schedule.core_seconds * run.time.cycles[cause] / fmax(run.time.total_cycles, 1);
    estimate->user_seconds = schedule.core_seconds - estimate->cause_seconds[BF_CAUSE_KERNEL];

    double translation = translation_spreads[estimator->profile->isa][estimate->userland] * totals.translated_share;
    double doubt = doubtful_spread * sqrt(totals.doubtful_share);
    double division_cycles = totals.divisions * target->cluster->core->timings[BF_OP_DIV32].latency;
    double division = division_spread * fmin(division_cycles / fmax(run.time.total_cycles, 1), 1);
    double factor =
        bf_estimate_set_range(estimate, hypot(hypot(run.time.sampling_error, division), hypot(translation, doubt)));
    estimate->rhythm = bf_rhythm_of(&(struct bf_run_times){trace, thread_seconds, cores, schedule, turns}, factor);
    if (totals.doubtful_share >= doubtful_share_to_mention && totals.translated_share > 0.5)
        bf_warn_unlike_code(warnings, estimate->userland);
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
                                                   const struct bf_estimate *estimate)
{
    const struct bf_trace *trace = estimator->profile->trace;
    const struct bf_cluster *cluster = estimate->target.cluster;
    struct bf_memory_system memory = bf_memory_system_of(cluster, estimate->target.mhz);
    struct bf_replay *replay = replay_for(estimator, estimate);
    struct bf_attribution parts = {.block_seconds = bf_replay_block_cycles(replay, cluster, &memory),
                                   .thread_seconds = g_new(double, trace->threads->len)};
    run_on(replay, trace, cluster, &memory, parts.thread_seconds);
    scale_to(parts.block_seconds, trace->blocks->len, estimate->user_seconds);
    scale_to(parts.thread_seconds, trace->threads->len,
             estimate->user_seconds + estimate->cause_seconds[BF_CAUSE_KERNEL]);
    return parts;
}
