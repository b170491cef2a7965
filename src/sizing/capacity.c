#include "sizing/capacity.h"

#include "model/pace.h"
#include "sizing/ram.h"

/* After this many tries by proportion, the search halves its range, which always ends. */
enum { PROPORTIONAL_TRIES = 5 };

/* How many times as long the work could take before it no longer fits. */
static double slack(const struct bf_span *span, double allowed_seconds)
{
    return (allowed_seconds - span->idle_seconds) / (span->seconds_high - span->idle_seconds);
}

double bf_max_instances(struct bf_model *model, const struct bf_profile *profile, const struct bf_fit *fit,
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
        struct bf_estimate estimate = bf_model_estimate_variant(model, target, fit->estimate.userland,
                                                                (struct bf_variant){.instances = (unsigned)instances});
        struct bf_span span = bf_span_of(&estimate, requirement->scope);
        bf_estimate_clear(&estimate);
        *(span.seconds_high <= allowed_seconds ? &fitting : &failing) = instances;
        guess = instances * slack(&span, allowed_seconds);
        if (instances >= cores && span.idle_seconds == 0 && floor(guess) == fitting)
            break;
    }
    return fitting;
}
