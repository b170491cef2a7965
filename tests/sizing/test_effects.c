/* What each warning does to a verdict, and what heat does to a range. */
#include "sizing/verdict.h"
#include "unit.h"

/* Takes `seconds` (a quarter either way) on a board with RAM to spare. `id` holds for every board, or is -1. */
static struct bf_fit judge(double seconds, int id, struct bf_requirement requirement, bool throttles)
{
    struct bf_board board = {.ram_options_bytes = {1 << 30}, .ram_option_count = 1, .throttles = throttles};
    struct bf_cluster cluster = {.core = &(struct bf_core){0}, .mhz = 1000};
    struct bf_estimate estimate = bf_estimate_unknown(
        &(struct bf_target){.board = &board, .cluster = &cluster, .mhz = 1000}, bf_isa_widest(bf_isa_targets()));
    struct bf_iterations *each = &estimate.rhythm.iterations;
    estimate.seconds = each->worst_seconds = seconds;
    estimate.seconds_low = each->worst_seconds_low = 0.75 * seconds;
    estimate.seconds_high = each->worst_seconds_high = 1.25 * seconds;
    struct bf_profile *profile = bf_profile_new(NULL);
    profile->figures[BF_FIGURE_PEAK_RSS_BYTES] = 1 << 20;
    if (id >= 0)
        bf_warn(profile->warnings, id);
    requirement.instances = 1;
    struct bf_fit fit = bf_fit_judge(estimate, profile->warnings, profile, &requirement);
    assert_int_equal(fit.reason ? (int)fit.reason->id : -1, fit.verdict == BF_VERDICT_UNKNOWN ? id : -1);
    bf_estimate_clear(&fit.estimate);
    fit.estimate.target = (struct bf_target){0};
    bf_profile_free(profile);
    return fit;
}

static const struct bf_requirement whole_run = {.demand = BF_DEMAND_DEADLINE, .deadline_seconds = 100};
static const struct bf_requirement real_time = {.demand = BF_DEMAND_REALTIME, .deadline_seconds = 100};
static const struct bf_requirement each_iteration = {
    .demand = BF_DEMAND_DEADLINE, .deadline_seconds = 100, .scope = BF_SCOPE_ITERATION};

static void each_warning_forbids_what_its_row_says(void **state G_GNUC_UNUSED)
{
    /* The first letters of the verdicts on a quick run by each requirement, then on a marginal and a slow one. */
    static const char *const expected[BF_EFFECT_COUNT] = {
        [BF_EFFECT_NOTE] = "fffmt",
        [BF_EFFECT_WIDENS_RANGE] = "fffmt",
        [BF_EFFECT_WIDENS_SLOW_END] = "fffmt",
        [BF_EFFECT_FORBIDS_FITS] = "uuumt",
        [BF_EFFECT_FORBIDS_FITS_OF_RUN] = "uffmt",
        [BF_EFFECT_FORBIDS_TOO_SLOW] = "fffmu",
        [BF_EFFECT_FORBIDS_BOTH] = "uuumu",
        [BF_EFFECT_FORBIDS_BOTH_OF_RUN] = "uffmu",
    };
    for (int id = 0; id < BF_WARNING_COUNT; id++) {
        const struct bf_warning_row *row = &bf_warning_table[id];
        const char found[] = {*bf_verdict_names[judge(1, id, whole_run, false).verdict],
                              *bf_verdict_names[judge(1, id, real_time, false).verdict],
                              *bf_verdict_names[judge(1, id, each_iteration, false).verdict],
                              *bf_verdict_names[judge(100, id, whole_run, false).verdict],
                              *bf_verdict_names[judge(200, id, whole_run, false).verdict],
                              0};
        if (row->effect != BF_EFFECT_RULES_OUT && !g_str_equal(found, expected[row->effect]))
            fail_msg("'%s' gives %s", row->name, found);
        if (strchr(found, 'u') && !(row->fix && (strstr(row->fix, "'boardfit ") || strstr(row->fix, "'perf stat "))))
            fail_msg("'%s' can make a verdict unknown, and names no command that would settle it", row->name);
    }
}

static void with_no_deadline_there_is_no_verdict_to_forbid(void **state G_GNUC_UNUSED)
{
    struct bf_fit fit = judge(1, BF_WARNING_COMMAND_FAILED, (struct bf_requirement){.deadline_seconds = NAN}, false);
    assert_int_equal(fit.verdict, BF_VERDICT_NONE);
}

static void heat_widens_only_the_slow_end_of_long_runs(void **state G_GNUC_UNUSED)
{
    assert_near(judge(20, -1, whole_run, true).span.seconds_high, 25, 1e-12);
    assert_near(judge(72, -1, whole_run, false).span.seconds_high, 90, 1e-12);
    /* Of 90 s, the 60 after the first 30 take 80 at three quarters of the speed. */
    struct bf_fit hot = judge(72, -1, whole_run, true);
    assert_near(hot.span.seconds_high, 110, 1e-12);
    assert_true(hot.span.seconds == 72 && hot.span.seconds_low == 54 && hot.verdict == BF_VERDICT_MARGINAL);
}

static void a_board_that_is_mostly_busy_for_good_is_always_hot(void **state G_GNUC_UNUSED)
{
    struct bf_requirement second = {.demand = BF_DEMAND_REALTIME, .deadline_seconds = 1};
    assert_near(judge(0.6, -1, second, true).span.seconds_high, 1, 1e-12);
    assert_near(judge(0.4, -1, second, true).span.seconds_high, 0.5, 1e-12);
    second = (struct bf_requirement){.demand = BF_DEMAND_DEADLINE, .deadline_seconds = 1, .scope = BF_SCOPE_ITERATION};
    assert_near(judge(0.6, -1, second, true).span.seconds_high, 1, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_warning_forbids_what_its_row_says),
        cmocka_unit_test(with_no_deadline_there_is_no_verdict_to_forbid),
        cmocka_unit_test(heat_widens_only_the_slow_end_of_long_runs),
        cmocka_unit_test(a_board_that_is_mostly_busy_for_good_is_always_hot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
