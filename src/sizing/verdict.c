#include "sizing/verdict.h"

#include "diag/warnings.h"
#include "sizing/ram.h"

#define SATURATED_LOAD 0.99

const char *const bf_verdict_names[BF_VERDICT_COUNT] = {[BF_VERDICT_FITS] = "fits",
                                                        [BF_VERDICT_MARGINAL] = "marginal",
                                                        [BF_VERDICT_TOO_SLOW] = "too-slow",
                                                        [BF_VERDICT_OUT_OF_MEMORY] = "out-of-memory",
                                                        [BF_VERDICT_CANNOT_RUN] = "cannot-run"};

/* Shares are rounded outwards, so that one on the wrong side of the deadline never reads 100%. */
static void judge_time(struct bf_fit *fit, double allowed_seconds)
{
    double low = 100 * fit->span.seconds_low / allowed_seconds, high = 100 * fit->span.seconds_high / allowed_seconds;
    if (!bf_known(high))
        return;
    if (fit->span.seconds_high <= allowed_seconds) {
        fit->verdict = BF_VERDICT_FITS;
        fit->reason = g_strdup_printf("even the slow end of its range takes only %.0f%% of the time allowed",
                                      fmin(ceil(high), 100));
    } else if (fit->span.seconds_low <= allowed_seconds) {
        fit->verdict = BF_VERDICT_MARGINAL;
        fit->reason =
            g_strdup_printf("its range runs from %.0f%% to %.0f%% of the time allowed", floor(low), ceil(high));
    } else {
        fit->verdict = BF_VERDICT_TOO_SLOW;
        fit->reason =
            fit->span.idle_seconds > allowed_seconds
                ? g_strdup("the program's sleeps and waits alone take more than the time allowed")
                : g_strdup_printf("even the fast end of its range takes %.0f%% of the time allowed", ceil(low));
    }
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
    double deadline_seconds = requirement->deadline_seconds;
    double dmips_per_mhz = estimate->target.cluster->core->dmips_per_mhz;
    fit->span = bf_span_of(estimate, requirement->scope);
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

static void warn_of_throttling(struct bf_estimate *estimate)
{
    if (estimate->target.board->throttles && estimate->target.mhz >= estimate->target.cluster->mhz)
        bf_warn_sentence(estimate->warnings,
                         "it throttled under full load in a published run; cool it, or see the answer "
                         "with --sustained-clock 80%%");
}

static void warn_of_lost_pace(struct bf_estimate *estimate)
{
    if (bf_known(estimate->rhythm.pacing.period_seconds) && estimate->rhythm.load.worst.busiest_core >= SATURATED_LOAD)
        bf_warn_sentence(estimate->warnings,
                         "a core is busy for the whole of its worst stretch, so the program would fall "
                         "behind its own pace there; choose a faster board, or lighten the heaviest cycles");
}

struct bf_fit bf_fit_judge(struct bf_estimate estimate, char *obstacle, const struct bf_profile *profile,
                           const struct bf_requirement *requirement)
{
    struct bf_fit fit = {.estimate = estimate,
                         .rank = BF_UNKNOWN,
                         .max_instances = BF_UNKNOWN,
                         .max_instances_ram_bytes = BF_UNKNOWN,
                         .ram_bytes = BF_UNKNOWN};
    if (obstacle) {
        fit.estimate = bf_estimate_unknown(&estimate.target, estimate.userland);
        fit.estimate.cannot_run = true;
        bf_estimate_clear(&estimate);
    }
    derive_figures(&fit, requirement);
    if (fit.estimate.cannot_run) {
        fit.verdict = BF_VERDICT_CANNOT_RUN;
        fit.reason = obstacle ? obstacle : g_strdup(bf_warning_at(fit.estimate.warnings, 0)->text);
    } else if ((fit.reason = bf_ram_check(&fit.estimate, profile, requirement, &fit.ram_bytes))) {
        fit.verdict = BF_VERDICT_OUT_OF_MEMORY;
    } else {
        judge_time(&fit, bf_allowed_seconds(requirement));
        warn_of_lost_pace(&fit.estimate);
        warn_of_throttling(&fit.estimate);
    }
    if (bf_fit_is_ruled_out(&fit))
        bf_warn_sentence(fit.estimate.warnings, "%s", fit.reason);
    return fit;
}

void bf_fit_clear(struct bf_fit *fit)
{
    bf_estimate_clear(&fit->estimate);
    g_clear_pointer(&fit->reason, g_free);
}

bool bf_fit_is_ruled_out(const struct bf_fit *fit)
{
    return fit->verdict == BF_VERDICT_CANNOT_RUN || fit->verdict == BF_VERDICT_OUT_OF_MEMORY;
}
