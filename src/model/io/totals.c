#include "model/io/totals.h"

#include "model/io/demand.h"
#include "model/io/range.h"

/* All assumed. No machine syncs sooner than this. Fewer waits, or a smaller share of the CPU time, are in any run. */
static const double quickest_sync_seconds = 50e-6, least_syncs = 20, least_waiting_share = 0.1;

/* Each sync of new data makes a thread wait, and follows the dirtying of a page. */
static double most_syncs(const struct bf_profile *profile)
{
    /* A server's syncs cannot be told from its waits for the load, which have been left out. */
    const double *figures = profile->figures;
    const double waiting_seconds = profile->load ? INFINITY : bf_profile_waiting_seconds(profile);
    const double pages = bf_known_or(figures[BF_FIGURE_STORED_BYTES], 0) / BF_PAGE_BYTES;
    const double syncs = floor(fmin(fmin(pages, figures[BF_FIGURE_WAITS]), waiting_seconds / quickest_sync_seconds));
    return syncs >= least_syncs && waiting_seconds > least_waiting_share * figures[BF_FIGURE_CPU_SECONDS] ? syncs : 0;
}

/* A page is counted again when it is written after a flush, so syncs make a run store more than it writes. */
static double likely_syncs(const struct bf_profile *profile)
{
    const double *figures = profile->figures;
    const double excess_bytes = bf_known_or(figures[BF_FIGURE_STORED_BYTES] - figures[BF_FIGURE_IO_BYTES], 0);
    return fmin(floor(fmax(excess_bytes, 0) / BF_PAGE_BYTES), most_syncs(profile));
}

struct bf_stretch bf_io_totals_with_syncs(const struct bf_profile *profile, enum bf_grade grade)
{
    struct bf_stretch totals = bf_io_native_totals(profile, grade);
    if (grade != BF_GRADE_GOOD)
        totals.syncs =
            (uint64_t)fmin(grade == BF_GRADE_CHEAP ? most_syncs(profile) : likely_syncs(profile), UINT32_MAX);
    return totals;
}

/* The recorded waiting may have been for the host's own devices, so the board's takes its place as far as it goes. */
static struct bf_io_outcome outcome_at(const struct bf_estimate *estimate, const struct bf_profile *profile,
                                       const struct bf_platform *platform, enum bf_grade grade)
{
    const struct bf_io_prices prices = bf_io_prices_of(profile, &platform->target, platform->instances, grade);
    const struct bf_stretch totals = bf_io_totals_with_syncs(profile, grade);
    const struct bf_io_demand each = bf_io_demand_of(&prices, &totals);
    struct bf_io_demand all = {0};
    bf_io_demand_add(&all, &each, platform->instances);
    const double storage = bf_io_busy_seconds(&prices, &all, BF_CHANNEL_STORAGE);
    const double network = bf_io_busy_seconds(&prices, &all, BF_CHANNEL_SEND);
    const double on_cores = estimate->seconds - bf_idle_seconds(estimate);
    const double work = fmax(on_cores + each.blocked, fmax(storage, network)), seconds = fmax(estimate->seconds, work);
    struct bf_io_outcome outcome = {seconds, seconds - work, BF_UNKNOWN, .busy_seconds = {storage, network}};
    outcome.device_seconds[network > storage ? BF_DEVICE_NETWORK : BF_DEVICE_STORAGE] = work - on_cores;
    return outcome;
}

void bf_io_add_totals(struct bf_estimate *estimate, const struct bf_profile *profile,
                      const struct bf_platform *platform)
{
    const double syncs = most_syncs(profile);
    struct bf_io_outcome outcomes[BF_GRADE_COUNT];
    for (int grade = 0; grade < BF_GRADE_COUNT; grade++)
        outcomes[grade] = outcome_at(estimate, profile, platform, grade);
    const struct bf_io_outcome *cheap = &outcomes[BF_GRADE_CHEAP];
    if (!(cheap->busy_seconds[BF_DEVICE_STORAGE] + cheap->busy_seconds[BF_DEVICE_NETWORK] > 0))
        return;
    const struct bf_io_outcome *typical = &outcomes[BF_GRADE_TYPICAL];
    const double added = typical->seconds - estimate->seconds;
    estimate->seconds += added;
    estimate->seconds_low += added;
    estimate->seconds_high += added;
    if (bf_known(estimate->outside_seconds))
        estimate->outside_seconds = typical->idle_seconds;
    bf_io_set_waits(estimate, *typical);
    bf_io_widen_range(estimate, outcomes);
    if (syncs > 0)
        bf_warn(estimate->warnings, BF_WARNING_SYNCS_UNCOUNTED, BF_DETAIL("%.0f", syncs));
    if (cheap->device_seconds[BF_DEVICE_NETWORK] > 0)
        bf_warn(estimate->warnings, BF_WARNING_TRAFFIC_UNCOUNTED,
                BF_DETAIL("%.3g", profile->figures[BF_FIGURE_TRAFFIC_BYTES] / 1e6));
}
