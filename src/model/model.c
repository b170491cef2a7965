#include "model/model.h"

#include "diag/warnings.h"
#include "model/assumed.h"
#include "model/evidence.h"
#include "model/from_counts.h"
#include "model/from_trace.h"
#include "model/measured.h"
#include "model/variant.h"
#include "model/wording.h"

const char *const bf_cause_names[BF_CAUSE_COUNT] = {
    [BF_CAUSE_ISSUE] = "issue",       [BF_CAUSE_DEPENDENCIES] = "dependencies",
    [BF_CAUSE_BRANCHES] = "branches", [BF_CAUSE_FLOAT] = "floating-point",
    [BF_CAUSE_L1] = "l1-cache",       [BF_CAUSE_L2] = "l2-cache",
    [BF_CAUSE_L3] = "l3-cache",       [BF_CAUSE_MEMORY] = "memory",
    [BF_CAUSE_KERNEL] = "kernel"};

struct bf_model {
    const struct bf_profile *profile;
    struct bf_trace_estimator *traced; /* NULL if there are only totals */
    struct bf_source source;           /* of those totals */
    struct bf_corrector *corrector;
    struct bf_account account;
    GPtrArray *warnings;
};

static void anchor_to_source(struct bf_model *model);

struct bf_model *bf_model_new(const struct bf_profile *profile, const struct bf_catalog *catalog, struct bf_error *err)
{
    const double *figures = profile->figures;
    if (!bf_known(figures[BF_FIGURE_INSTRUCTIONS]) && !bf_known(figures[BF_FIGURE_CPU_SECONDS])) {
        bf_error_set(err, "the profile has neither an instruction count nor a CPU time; record the program again");
        return NULL;
    }
    struct bf_model *model = g_new0(struct bf_model, 1);
    model->profile = profile;
    model->warnings = bf_warnings_new();
    if (profile->trace && profile->trace->windows->len > 0)
        model->traced = bf_trace_estimator_new(profile);
    else
        model->source = bf_source_of(profile, catalog, model->warnings);
    model->account = bf_account_new(profile, model->traced ? NULL : &model->source);
    model->corrector = bf_corrector_new(model->account.kind);
    anchor_to_source(model);
    return model;
}

void bf_model_free(struct bf_model *model)
{
    if (!model)
        return;
    bf_trace_estimator_free(model->traced);
    bf_corrector_free(model->corrector);
    bf_account_clear(&model->account);
    g_ptr_array_unref(model->warnings);
    g_free(model);
}

static bool runs(const struct bf_board *board, enum bf_isa userland)
{
    return userland == BF_ISA_ARM ? bf_board_runs(board, BF_ISA_ARM)
                                  : userland == BF_ISA_AARCH64 && bf_board_runs(board, BF_ISA_AARCH64);
}

static enum bf_isa default_userland(const struct bf_board *board, enum bf_isa recorded)
{
    if (runs(board, recorded))
        return recorded;
    return bf_board_runs(board, BF_ISA_AARCH64) ? BF_ISA_AARCH64 : BF_ISA_ARM;
}

struct bf_estimate bf_estimate_unknown(const struct bf_target *target, enum bf_isa userland)
{
    struct bf_estimate estimate = {.target = *target, .userland = userland, .warnings = bf_warnings_new()};
    estimate.instructions = estimate.seconds = estimate.seconds_low = estimate.seconds_high = BF_UNKNOWN;
    estimate.user_seconds = estimate.sleep_seconds = estimate.outside_seconds = BF_UNKNOWN;
    estimate.rhythm = bf_rhythm_unknown();
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        estimate.cause_seconds[cause] = BF_UNKNOWN;
    return estimate;
}

static void warn_of_board(const struct bf_model *model, struct bf_estimate *estimate)
{
    const struct bf_target *target = &estimate->target;
    enum bf_isa recorded = model->profile->isa;
    if (recorded != estimate->userland && (recorded == BF_ISA_AARCH64 || recorded == BF_ISA_ARM))
        bf_warn_rebuilt(estimate->warnings, recorded, estimate->userland);
    if (target->board->own)
        bf_warn_of_assumptions(estimate->warnings, target->board);
    else if (target->cluster->memory.origin == BF_MEMORY_SIMILAR_SOC)
        bf_warn_borrowed_memory(estimate->warnings, target->cluster);
}

static struct bf_estimate uncorrected_estimate(struct bf_model *model, const struct bf_target *target,
                                               enum bf_isa userland)
{
    if (userland == BF_ISA_UNKNOWN)
        userland = default_userland(target->board, model->profile->isa);
    struct bf_estimate estimate = bf_estimate_unknown(target, userland);
    if (!runs(target->board, userland)) {
        estimate.cannot_run = true;
        bf_warn_no_such_userland(estimate.warnings, userland);
        return estimate;
    }
    if (model->traced)
        bf_trace_estimator_run(model->traced, &estimate, model->warnings);
    else
        bf_estimate_from_counts(model->profile, &model->source, &estimate);
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        if (estimate.cause_seconds[cause] > estimate.cause_seconds[estimate.bottleneck])
            estimate.bottleneck = cause;
    warn_of_board(model, &estimate);
    /* Totals cannot tell a sleep from another wait, and without an elapsed time they show no wait at all. */
    if (!model->traced)
        estimate.sleep_seconds = BF_UNKNOWN;
    if (!model->traced && !bf_known(model->profile->figures[BF_FIGURE_ELAPSED_SECONDS]))
        estimate.outside_seconds = BF_UNKNOWN;
    return estimate;
}

struct bf_estimate bf_model_estimate(struct bf_model *model, const struct bf_target *target, enum bf_isa userland)
{
    struct bf_estimate estimate = uncorrected_estimate(model, target, userland);
    if (!estimate.cannot_run)
        bf_corrector_apply(model->corrector, &estimate);
    return estimate;
}

static struct bf_estimate estimate_as_run(struct bf_model *model, const struct bf_target *target, enum bf_isa userland)
{
    return uncorrected_estimate(model, target, runs(target->board, userland) ? userland : BF_ISA_UNKNOWN);
}

void bf_model_measure(struct bf_model *model, const struct bf_measurement *measurement)
{
    struct bf_estimate estimate = estimate_as_run(model, &measurement->target, measurement->userland);
    bool of_other = bf_known(measurement->estimated_seconds);
    double seconds = measurement->seconds * (of_other ? estimate.seconds / measurement->estimated_seconds : 1);
    bf_corrector_add(model->corrector, &estimate, seconds, true);
    if (of_other)
        bf_account_add_borrowed(&model->account, &estimate);
    else
        bf_account_add_measurement(&model->account, &estimate, seconds, model->warnings);
    bf_estimate_clear(&estimate);
}

/* Totals that were taken on a board are a measurement of that board too. */
static void anchor_to_source(struct bf_model *model)
{
    const struct bf_source *source = &model->source;
    const double *figures = model->profile->figures;
    if (!source->board.board)
        return;
    double cpu_seconds = bf_known_or(figures[BF_FIGURE_CPU_SECONDS], figures[BF_FIGURE_CYCLES] / source->hertz);
    double seconds = bf_known_or(figures[BF_FIGURE_ELAPSED_SECONDS], cpu_seconds);
    struct bf_estimate estimate = estimate_as_run(model, &source->board, model->profile->isa);
    if (cpu_seconds > 0 && seconds > 0)
        bf_corrector_add(model->corrector, &estimate, seconds, source->kind == BF_SOURCE_BOARD);
    bf_estimate_clear(&estimate);
}

struct bf_estimate bf_model_estimate_variant(struct bf_model *model, const struct bf_target *target,
                                             enum bf_isa userland, struct bf_variant variant)
{
    struct bf_board board;
    struct bf_target changed = bf_variant_target(target, variant, &board);
    struct bf_estimate estimate = bf_model_estimate(model, &changed, userland);
    estimate.target = *target;
    return estimate;
}

struct bf_attribution bf_model_attribute(struct bf_model *model, const struct bf_estimate *estimate)
{
    if (!model->traced || estimate->cannot_run)
        return (struct bf_attribution){0};
    return bf_trace_estimator_attribute(model->traced, estimate);
}

void bf_estimate_clear(struct bf_estimate *estimate)
{
    g_clear_pointer(&estimate->warnings, g_ptr_array_unref);
}

struct bf_evidence bf_model_evidence(const struct bf_model *model)
{
    return bf_account_evidence(&model->account);
}

const GPtrArray *bf_model_warnings(const struct bf_model *model)
{
    return model->warnings;
}
