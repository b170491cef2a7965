#include "sizing/requirement.h"

/* A program that waits for the outside world for this share of a real-time run is paced by its input. */
#define PACED_BY_INPUT_SHARE 0.5

const char *const bf_scope_names[BF_SCOPE_COUNT] = {
    [BF_SCOPE_RUN] = "run", [BF_SCOPE_WORK] = "work", [BF_SCOPE_ITERATION] = "iteration"};

enum bf_scope bf_scope_of(const struct bf_requirement *requirement, const struct bf_estimate *estimate)
{
    if (requirement->demand == BF_DEMAND_NONE || requirement->demand == BF_DEMAND_DEADLINE)
        return estimate->rhythm.iterations.count > 0 ? BF_SCOPE_ITERATION : BF_SCOPE_RUN;
    bool paced = bf_known(estimate->rhythm.pacing.cycles) ||
                 estimate->outside_seconds > PACED_BY_INPUT_SHARE * requirement->deadline_seconds;
    return paced ? BF_SCOPE_WORK : BF_SCOPE_RUN;
}

static struct bf_span worst_iteration(const struct bf_estimate *estimate)
{
    const struct bf_iterations *each = &estimate->rhythm.iterations;
    return (struct bf_span){.seconds = each->worst_seconds,
                            .seconds_low = each->worst_seconds_low,
                            .seconds_high = each->worst_seconds_high,
                            .instructions = estimate->instructions * each->worst_share};
}

struct bf_span bf_span_of(const struct bf_estimate *estimate, enum bf_scope scope)
{
    if (scope == BF_SCOPE_ITERATION)
        return worst_iteration(estimate);
    double idle = bf_known_or(estimate->sleep_seconds, 0) + bf_known_or(estimate->outside_seconds, 0);
    struct bf_span run = {estimate->seconds, estimate->seconds_low, estimate->seconds_high, idle,
                          estimate->instructions};
    if (scope == BF_SCOPE_RUN)
        return run;
    double work = run.seconds - idle;
    return (struct bf_span){work, run.seconds_low - idle, run.seconds_high - idle, 0, run.instructions};
}

double bf_allowed_seconds(const struct bf_requirement *requirement)
{
    return requirement->deadline_seconds * (1 - requirement->margin);
}

double bf_cpu_seconds(const struct bf_estimate *estimate)
{
    double sum = 0;
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        sum += estimate->cause_seconds[cause];
    return sum;
}
