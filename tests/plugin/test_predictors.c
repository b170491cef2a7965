/* The plugin's reference predictors of branches, and its detectors of what a prefetcher would follow. */
#include "unit.h"

#include "plugin/sampling/branch_predictors.h"
#include "plugin/sampling/indirect_predictors.h"
#include "plugin/sampling/prefetch.h"
#include "profile/trace.h"

enum { TURNS = 24000, SITE = 0x401000, EVERY_PREDICTOR = (1 << BF_PREDICTOR_COUNT) - 1 };

struct rates {
    double wrong[BF_PREDICTOR_COUNT];
};

/* The first half of the turns is for learning. */
static void tally(struct rates *rates, int turn, unsigned wrong)
{
    for (int predictor = 0; turn >= TURNS / 2 && predictor < BF_PREDICTOR_COUNT; predictor++)
        rates->wrong[predictor] += (wrong >> predictor & 1) / (TURNS / 2.0);
}

/* The branch at the end of a loop of `trips`, or for 0 the toss of a coin. */
static struct rates loop_rates(int trips)
{
    g_autofree struct bf_branch_predictors *directions = bf_branch_predictors_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct rates rates = {0};
    for (int turn = 0; turn < TURNS; turn++) {
        bool taken = trips ? turn % trips != trips - 1 : g_rand_boolean(random);
        tally(&rates, turn, bf_branch_predictors_resolve(directions, SITE, taken, turn == 0));
    }
    return rates;
}

static void the_end_of_a_loop_is_foreseen_if_the_history_spans_it(void **state G_GNUC_UNUSED)
{
    static const int history[BF_PREDICTOR_COUNT] = {4, 8, 13, 64}, loops[] = {4, 8, 12, 40, 100};
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
        struct rates rates = loop_rates(loops[i]);
        for (int predictor = 0; predictor < BF_PREDICTOR_COUNT; predictor++)
            assert_near(rates.wrong[predictor], loops[i] <= history[predictor] ? 0 : 1.0 / loops[i], 0.1);
    }
}

static void no_predictor_beats_a_coin(void **state G_GNUC_UNUSED)
{
    struct rates directions = loop_rates(0), targets = {0};
    g_autofree struct bf_indirect_predictors *tables = bf_indirect_predictors_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int turn = 0; turn < TURNS; turn++)
        tally(&targets, turn, bf_indirect_predictors_resolve(tables, SITE, SITE + 64 * g_rand_int_range(random, 1, 5)));
    for (int predictor = 0; predictor < BF_PREDICTOR_COUNT; predictor++) {
        assert_near(directions.wrong[predictor], 1 / 2.0, 0.04);
        assert_near(targets.wrong[predictor], 3 / 4.0, 0.04);
    }
}

static void a_branch_that_goes_one_way_is_wrong_only_when_new_and_taken(void **state G_GNUC_UNUSED)
{
    g_autofree struct bf_branch_predictors *directions = bf_branch_predictors_new();
    assert_int_equal(bf_branch_predictors_resolve(directions, SITE, true, true), EVERY_PREDICTOR);
    assert_int_equal(bf_branch_predictors_resolve(directions, SITE, true, false), 0);
    assert_int_equal(bf_branch_predictors_resolve(directions, SITE + 8, false, true), 0);
    assert_int_equal(bf_branch_predictors_resolve(directions, SITE + 16, true, false), 0);
}

static void a_cycle_of_targets_defeats_only_the_predictor_without_a_path(void **state G_GNUC_UNUSED)
{
    g_autofree struct bf_indirect_predictors *tables = bf_indirect_predictors_new();
    struct rates rates = {0};
    for (int turn = 0; turn < TURNS; turn++)
        tally(&rates, turn, bf_indirect_predictors_resolve(tables, SITE, SITE + 64 * (turn % 5)));
    for (int predictor = 0; predictor < BF_PREDICTOR_COUNT; predictor++)
        assert_near(rates.wrong[predictor], predictor == BF_PREDICTOR_TINY, 0.001);
}

static void interleaved_streams_are_followed_from_their_third_line(void **state G_GNUC_UNUSED)
{
    static const int steps[] = {1, -1, 4, 5};
    struct bf_streams streams = {0};
    for (int turn = 0; turn < 8; turn++) {
        for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
            uint64_t line = 1000 * (i + 1) + (int64_t)turn * steps[i];
            bf_streams_train(&streams, line);
            assert_int_equal(bf_streams_include(&streams, line), turn >= 2 && steps[i] <= 4);
        }
    }
}

static void a_stride_is_three_equal_moves_of_one_instruction(void **state G_GNUC_UNUSED)
{
    struct bf_strides strides = {0};
    for (uint64_t turn = 0; turn < 8; turn++) {
        assert_int_equal(bf_strides_train(&strides, 1, 0x100000 - 5000 * turn), turn >= 3);
        assert_false(bf_strides_train(&strides, 2, 0x200000));
        assert_false(bf_strides_train(&strides, 3, 0x300000 + 8 * turn * turn));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_end_of_a_loop_is_foreseen_if_the_history_spans_it),
        cmocka_unit_test(no_predictor_beats_a_coin),
        cmocka_unit_test(a_branch_that_goes_one_way_is_wrong_only_when_new_and_taken),
        cmocka_unit_test(a_cycle_of_targets_defeats_only_the_predictor_without_a_path),
        cmocka_unit_test(interleaved_streams_are_followed_from_their_third_line),
        cmocka_unit_test(a_stride_is_three_equal_moves_of_one_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
