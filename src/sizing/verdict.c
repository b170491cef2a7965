#include "sizing/verdict.h"

#include "sizing/ram.h"

#define SATURATED_LOAD 0.99
/* The search for the most instances guesses by proportion this many times, and then bisects, which always ends. */
enum { PROPORTIONAL_TRIES = 5 };

const char *const bf_verdict_names[BF_VERDICT_COUNT] = {[BF_VERDICT_FITS] = "fits",
                                                        [BF_VERDICT_MARGINAL] = "marginal",
                                                        [BF_VERDICT_TOO_SLOW] = "too-slow",
                                                        [BF_VERDICT_OUT_OF_MEMORY] = "out-of-memory",
                                                        [BF_VERDICT_CANNOT_RUN] = "cannot-run"};

static enum bf_verdict verdict_on_time(const struct bf_span *span, double allowed_seconds)
{
    if (!bf_known(span->seconds_high / allowed_seconds))
        return BF_VERDICT_NONE;
    if (span->seconds_high <= allowed_seconds)
        return BF_VERDICT_FITS;
    return span->seconds_low <= allowed_seconds ? BF_VERDICT_MARGINAL : BF_VERDICT_TOO_SLOW;
}

/* Neither waiting nor DRAM keeps step with the core's clock. */
static double required_mhz(const struct bf_fit *fit, double deadline_seconds)
{
    double busy_seconds = fit->span.seconds - fit->span.idle_seconds;
    double memory_seconds =
        busy_seconds * fit->estimate.cause_seconds[BF_CAUSE_MEMORY] / bf_cpu_seconds(&fit->estimate);
    double left_seconds = deadline_seconds - fit->span.idle_seconds - memory_seconds;
    return left_seconds > 0 ? fit->estimate.target.mhz * (busy_seconds - memory_seconds) / left_seconds : BF_UNKNOWN;
}

static void derive_figures(struct bf_fit *fit, const struct bf_requirement *requirement)
{
    const struct bf_estimate *estimate = &fit->estimate;
    double deadline_seconds = requirement->deadline_seconds, allowed_seconds = bf_allowed_seconds(requirement);
    double dmips_per_mhz = estimate->target.cluster->core->dmips_per_mhz;
    fit->span = bf_span_of(estimate, requirement->scope);
    fit->percent_low = 100 * fit->span.seconds_low / allowed_seconds;
    fit->percent_high = 100 * fit->span.seconds_high / allowed_seconds;
    fit->idle_too_long = fit->span.idle_seconds > allowed_seconds;
    fit->mostly_idle = fit->span.idle_seconds > fit->span.seconds / 2;
    fit->headroom = 1 - fit->span.seconds / deadline_seconds;
    fit->mips = fit->span.seconds > 0 ? fit->span.instructions / fit->span.seconds / 1e6 : BF_UNKNOWN;
    fit->required_mips = fit->span.instructions / deadline_seconds / 1e6;
    fit->required_mhz = required_mhz(fit, deadline_seconds);
    fit->dmips = dmips_per_mhz * estimate->target.mhz;
    fit->required_dmips = dmips_per_mhz * fit->required_mhz;
    fit->realtime_factor =
        requirement->demand == BF_DEMAND_REALTIME ? fit->span.seconds / deadline_seconds : BF_UNKNOWN;
    fit->items_per_second = requirement->items / fit->span.seconds;
}

static void warn_of_load(struct bf_estimate *estimate)
{
    if (bf_known(estimate->rhythm.pacing.period_seconds) && estimate->rhythm.load.worst.busiest_core >= SATURATED_LOAD)
        bf_warn(estimate->warnings, BF_WARNING_CORE_SATURATED, NULL);
    if (estimate->target.board->throttles && estimate->target.mhz >= estimate->target.cluster->mhz)
        bf_warn(estimate->warnings, BF_WARNING_BOARD_THROTTLES, NULL);
}

struct bf_fit bf_fit_judge(struct bf_estimate estimate, const struct bf_profile *profile,
                           const struct bf_requirement *requirement)
{
    struct bf_fit fit = {.estimate = estimate};
    fit.rank = fit.max_instances = fit.max_instances_ram_bytes = fit.ram_bytes = BF_UNKNOWN;
    derive_figures(&fit, requirement);
    if (estimate.cannot_run) {
        fit.verdict = BF_VERDICT_CANNOT_RUN;
        fit.reason = bf_warning_at(estimate.warnings, 0);
    } else if ((fit.reason = bf_ram_check(&fit.estimate, profile, requirement, &fit.ram_bytes))) {
        fit.verdict = BF_VERDICT_OUT_OF_MEMORY;
    } else {
        fit.verdict = verdict_on_time(&fit.span, bf_allowed_seconds(requirement));
        warn_of_load(&fit.estimate);
    }
    fit.needs_larger_model = fit.ram_bytes > estimate.target.board->ram_options_bytes[0];
    return fit;
}

/* How many times as long the work could take before it no longer fits. */
static double slack(const struct bf_span *span, double allowed_seconds)
{
    return (allowed_seconds - span->idle_seconds) / (span->seconds_high - span->idle_seconds);
}

static double max_instances(struct bf_model *model, const struct bf_profile *profile, const struct bf_fit *fit,
                            const struct bf_requirement *requirement)
{
    double allowed_seconds = bf_allowed_seconds(requirement);
    if (!bf_known(allowed_seconds))
        return BF_UNKNOWN;
    if (fit->verdict != BF_VERDICT_FITS && (requirement->instances == 1 || fit->estimate.cannot_run))
        return 0;
    const struct bf_target *target = &fit->estimate.target;
    double fitting = fit->verdict == BF_VERDICT_FITS ? requirement->instances : 0;
    double failing = fitting ? BF_MAX_INSTANCES + 1 : requirement->instances;
    failing = fmin(failing, bf_ram_instances(target->board, profile) + 1);
    /* Each try costs an estimate. Once every core is busy, time grows with the copies, so few tries are needed. */
    unsigned cores = bf_target_cores(target);
    double guess = MAX(requirement->instances, cores) * slack(&fit->span, allowed_seconds);
    for (int tries = 0; failing - fitting > 1; tries++) {
        if (tries >= PROPORTIONAL_TRIES || !isfinite(guess))
            guess = (fitting + failing) / 2;
        double instances = fmin(fmax(floor(guess), fitting + 1), failing - 1);
        struct bf_estimate estimate = bf_model_what_if(model, target, fit->estimate.userland,
                                                       (struct bf_what_if){.instances = (unsigned)instances});
        struct bf_span span = bf_span_of(&estimate, requirement->scope);
        bf_estimate_clear(&estimate);
        *(span.seconds_high <= allowed_seconds ? &fitting : &failing) = instances;
        guess = instances * slack(&span, allowed_seconds);
        if (instances >= cores && span.idle_seconds == 0 && floor(guess) == fitting)
            break;
    }
    return fitting;
}

void bf_fit_count_instances(struct bf_fit *fit, struct bf_model *model, const struct bf_profile *profile,
                            const struct bf_requirement *requirement)
{
    fit->max_instances = max_instances(model, profile, fit, requirement);
    double needed_bytes = fit->max_instances * profile->figures[BF_FIGURE_PEAK_RSS_BYTES];
    fit->max_instances_ram_bytes = bf_ram_option(fit->estimate.target.board, needed_bytes, requirement->min_ram_bytes);
}
