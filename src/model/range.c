#include "model/range.h"

#include "model/assumed.h"

/* Each applies to its own share of the time. The first follows from how boards with the same SoC differ in
 * db/memory_latency.csv, and the others are assumed. */
static const double memory_spreads[] = {
    [BF_MEMORY_OWN] = 0.12, [BF_MEMORY_SAME_SOC] = 0.18, [BF_MEMORY_SIMILAR_SOC] = 0.40};
static const double kernel_spread = 0.6, float_spread = 0.12;

double bf_estimate_set_range(struct bf_estimate *estimate, double evidence_spread)
{
    const struct bf_cluster *cluster = estimate->target.cluster;
    const double *seconds = estimate->cause_seconds;
    double cpu_seconds = fmax(estimate->user_seconds + seconds[BF_CAUSE_KERNEL], G_MINDOUBLE);
    double memory_share = (seconds[BF_CAUSE_MEMORY] + seconds[BF_CAUSE_L3]) / cpu_seconds;
    const double spreads[] = {
        evidence_spread,
        cluster->core->parameters[BF_CORE_SPREAD],
        memory_spreads[cluster->memory.origin] * memory_share,
        bf_assumed_spread(estimate),
        kernel_spread * seconds[BF_CAUSE_KERNEL] / cpu_seconds,
        float_spread * seconds[BF_CAUSE_FLOAT] / cpu_seconds,
    };
    double variance = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(spreads); i++)
        variance += spreads[i] * spreads[i];

    /* A sleep is as long on any board. */
    double factor = exp(BF_FOUR_OF_FIVE * sqrt(variance));
    double idle = estimate->sleep_seconds + estimate->outside_seconds, busy = fmax(estimate->seconds - idle, 0);
    estimate->seconds_low = idle + busy / factor;
    estimate->seconds_high = idle + busy * factor;
    return factor;
}
