#include "diag/warnings.h"
#include "profile/profile.h"
#include "unit.h"

static struct bf_profile *recorded(enum bf_method method, double every_figure, double exit_status)
{
    struct bf_profile *profile = bf_profile_new(NULL);
    profile->methods = 1U << method;
    profile->figures[BF_FIGURE_INSTRUCTIONS] = profile->figures[BF_FIGURE_PEAK_RSS_BYTES] = every_figure;
    profile->mix[BF_MIX_LOAD] = every_figure;
    profile->figures[BF_FIGURE_EXIT_STATUS] = exit_status;
    bf_warn(profile->warnings, BF_WARNING_SHORT_RUN);
    return profile;
}

static void each_figure_comes_from_its_better_source_in_either_order(void **state G_GNUC_UNUSED)
{
    for (int first = 0; first < 2; first++) {
        struct bf_profile *runs[] = {recorded(BF_METHOD_COUNTERS, 1, 0), recorded(BF_METHOD_TRACE, 2, 3)};
        runs[0]->figures[BF_FIGURE_CYCLES] = 5;
        runs[0]->host.mhz = 3000;
        runs[1]->trace = bf_trace_new();
        runs[1]->partial = true;
        struct bf_profile *merged = runs[first];
        bf_profile_merge(merged, runs[!first]);

        assert_int_equal(merged->methods, 1U << BF_METHOD_COUNTERS | 1U << BF_METHOD_TRACE);
        assert_true(merged->figures[BF_FIGURE_INSTRUCTIONS] == 2 && merged->mix[BF_MIX_LOAD] == 2);
        assert_true(merged->figures[BF_FIGURE_PEAK_RSS_BYTES] == 1 && merged->figures[BF_FIGURE_CYCLES] == 5);
        assert_true(merged->figures[BF_FIGURE_EXIT_STATUS] == 3);
        assert_false(bf_known(merged->figures[BF_FIGURE_L1D_MISSES]));
        assert_true(merged->trace && merged->partial && merged->host.mhz == 3000);
        assert_int_equal(merged->warnings->len, 1);
        bf_profile_free(merged);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_figure_comes_from_its_better_source_in_either_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
