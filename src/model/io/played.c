#include "model/io/played.h"

#include "model/io/range.h"

/* Cheap devices that work for less than this share of the shortest time that is judged are not worth two more plays. */
static const double negligible_share = 0.002;

void bf_io_price(struct bf_prices *prices, const struct bf_profile *profile, const struct bf_platform *platform,
                 enum bf_grade grade)
{
    const struct bf_stretch totals = bf_io_totals(profile);
    prices->io = bf_io_prices_of(profile, &platform->target, platform->instances, grade);
    const struct bf_io_demand demand = bf_io_demand_of(&prices->io, &totals);
    prices->has_io = bf_io_is_any(&demand);
}

struct bf_io_outcome bf_io_outcome_of(const struct bf_schedule *schedule, double worst_iteration_seconds)
{
    struct bf_io_outcome outcome = {.seconds = schedule->seconds,
                                    .idle_seconds = schedule->sleep_seconds + schedule->outside_seconds,
                                    .worst_iteration_seconds = worst_iteration_seconds};
    memcpy(outcome.device_seconds, schedule->device_seconds, sizeof outcome.device_seconds);
    memcpy(outcome.busy_seconds, schedule->device_busy_seconds, sizeof outcome.busy_seconds);
    return outcome;
}

static double busy_seconds(const struct bf_profile *profile, const struct bf_io_prices *prices, unsigned instances)
{
    const struct bf_stretch totals = bf_io_totals(profile);
    const struct bf_io_demand each = bf_io_demand_of(prices, &totals);
    struct bf_io_demand all = {0};
    bf_io_demand_add(&all, &each, instances);
    double seconds = 0;
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++)
        seconds += bf_io_busy_seconds(prices, &all, channel);
    return seconds;
}

void bf_io_play_grades(struct bf_estimate *estimate, const struct bf_profile *profile,
                       const struct bf_platform *platform, const struct bf_topology *machine, struct bf_prices prices,
                       const struct bf_schedule *typical)
{
    const double worst_seconds = estimate->rhythm.iterations.worst_seconds;
    struct bf_io_outcome outcomes[BF_GRADE_COUNT] = {[BF_GRADE_TYPICAL] = bf_io_outcome_of(typical, worst_seconds)};
    bf_io_price(&prices, profile, platform, BF_GRADE_CHEAP);
    const double shortest_seconds = fmin(typical->seconds - outcomes[BF_GRADE_TYPICAL].idle_seconds, worst_seconds);
    if (busy_seconds(profile, &prices.io, platform->instances) <= negligible_share * shortest_seconds)
        return;
    const enum bf_grade ends[] = {BF_GRADE_CHEAP, BF_GRADE_GOOD};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        bf_io_price(&prices, profile, platform, ends[i]);
        struct bf_schedule schedule = bf_schedule_of(profile->trace, machine, &prices);
        outcomes[ends[i]] =
            bf_io_outcome_of(&schedule, bf_iterations_of(profile->trace, machine, &prices, &schedule).worst_seconds);
        bf_schedule_clear(&schedule);
    }
    bf_io_widen_range(estimate, outcomes);
}
