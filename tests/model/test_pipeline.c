/* The replay of loops that never miss a cache. Every figure follows from those in toy_core.h. */
#include "toy_core.h"

#define FOUR_ADDS OP(INT_ALU, 4, 0), OP(INT_ALU, 5, 0), OP(INT_ALU, 6, 0), OP(INT_ALU, 7, 0)
#define BRANCH                                                                                                         \
    {                                                                                                                  \
        .op = BF_OP_BRANCH                                                                                             \
    }

static void a_chain_takes_the_sum_of_its_latencies(void **state)
{
    (void)state;
    for (int window = IN_ORDER; window <= OUT_OF_ORDER; window += OUT_OF_ORDER) {
        assert_cycles(toy_core(window), 1, BODY(OP(INT_ALU, 1, 1)));
        assert_cycles(toy_core(window), 3 + 1 + 8, BODY(OP(MUL32, 2, 1), OP(INT_ALU, 3, 2), OP(DIV32, 1, 3)));
    }
}

static void independent_work_goes_at_the_narrowest_width(void **state)
{
    (void)state;
    for (int window = IN_ORDER; window <= OUT_OF_ORDER; window += OUT_OF_ORDER) {
        for (int width = 1; width <= 4; width *= 2)
            assert_cycles(with(toy_core(window), BF_CORE_WIDTH, width), 4.0 / width, BODY(FOUR_ADDS));
        assert_cycles(with(toy_core(window), BF_CORE_FETCH_WIDTH, 1), 4, BODY(FOUR_ADDS));
    }
}

static void operations_queue_for_their_pipe(void **state)
{
    (void)state;
    for (int window = IN_ORDER; window <= OUT_OF_ORDER; window += OUT_OF_ORDER) {
        /* The multiplier starts one a cycle; the divider is busy until it has finished. */
        assert_cycles(toy_core(window), 2, BODY(OP(MUL32, 1, 0), OP(MUL32, 2, 0)));
        assert_cycles(toy_core(window), 1, BODY(OP(MUL32, 1, 0), OP(INT_ALU, 2, 0)));
        assert_cycles(toy_core(window), 8, BODY(OP(DIV32, 1, 0)));
    }
}

static void an_accumulator_is_needed_late(void **state)
{
    (void)state;
    for (int window = IN_ORDER; window <= OUT_OF_ORDER; window += OUT_OF_ORDER) {
        assert_cycles(toy_core(window), 3, BODY(OP(MUL32, 1, 1)));
        assert_cycles(toy_core(window), 1, BODY({.op = BF_OP_MUL32, .writes = R(1), .late_reads = R(1)}));
        /* The divide's 8 cycles, and only the last of the multiply's 3. */
        assert_cycles(toy_core(window), 8 + 1,
                      BODY(OP(DIV32, 1, 2), {.op = BF_OP_MUL32, .writes = R(2), .late_reads = R(1)}));
    }
}

static void only_an_out_of_order_core_runs_past_a_wait(void **state)
{
    (void)state;
    assert_cycles(toy_core(IN_ORDER), 3, BODY(OP(MUL32, 1, 0), OP(INT_ALU, 2, 1)));
    assert_cycles(toy_core(OUT_OF_ORDER), 1, BODY(OP(MUL32, 1, 0), OP(INT_ALU, 2, 1)));
}

static void the_reorder_window_bounds_what_overlaps(void **state)
{
    (void)state;
    /* Ten instructions, of which one takes 40 cycles. A window holds a tenth of its length in passes. */
    const double windows[] = {10, 20, 40, 256}, cycles[] = {40, 20, 10, 10 / 2.0};
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++)
        assert_cycles(toy_core(windows[i]), cycles[i],
                      BODY(OP(FP_ADD_D, 1, 0), OP(INT_ALU, 2, 0), FOUR_ADDS, FOUR_ADDS));
}

static void a_misprediction_costs_the_penalty_on_a_core_that_makes_it(void **state)
{
    (void)state;
    const uint8_t weakest_wrong = 1 << BF_PREDICTOR_TINY;
    for (int window = IN_ORDER; window <= OUT_OF_ORDER; window += OUT_OF_ORDER) {
        struct bf_core core = toy_core(window);
        assert_cycles(core, 1, BODY(BRANCH));
        assert_cycles(core, 10, BODY(BRANCH), .outcome = weakest_wrong);
        assert_cycles(with(core, BF_CORE_PREDICTOR, BF_PREDICTOR_SMALL), 1, BODY(BRANCH), .outcome = weakest_wrong);
        /* Midway between two predictors, it is wrong half of the time. */
        struct bf_cost half =
            time_loop(with(core, BF_CORE_PREDICTOR, 0.5), (struct loop){BODY(BRANCH), .outcome = weakest_wrong});
        assert_near(half.total_cycles, (10 + 1) / 2.0, 0.06);
    }
}

static void a_taken_branch_leaves_a_bubble_unless_it_is_recent(void **state)
{
    (void)state;
    for (int window = IN_ORDER; window <= OUT_OF_ORDER; window += OUT_OF_ORDER) {
        struct bf_core core = with(toy_core(window), BF_CORE_TAKEN_BRANCH_BUBBLE, 2);
        assert_cycles(core, 1 + 2, BODY(BRANCH), .outcome = BF_STEP_TAKEN);
        assert_cycles(with(core, BF_CORE_FAST_BRANCH_ENTRIES, 4), 1, BODY(BRANCH), .outcome = BF_STEP_TAKEN);
    }
}

static void a_fused_pair_takes_one_slot(void **state)
{
    (void)state;
    const struct bf_registers flags = {.general = UINT64_C(1) << BF_REG_FLAGS};
    const struct loop compare = {BODY({.op = BF_OP_INT_ALU, .writes = flags}, {.op = BF_OP_BRANCH, .reads = flags})};
    for (int window = IN_ORDER; window <= OUT_OF_ORDER; window += OUT_OF_ORDER) {
        struct bf_core core = with(toy_core(window), BF_CORE_WIDTH, 1);
        assert_near(time_loop(core, compare).total_cycles, 2, 0.01);
        assert_near(time_loop(with(core, BF_CORE_FUSES_COMPARE, 1), compare).total_cycles, 1, 0.01);
    }
}

static void a_load_waits_for_the_store_that_it_reads(void **state)
{
    (void)state;
    for (int window = IN_ORDER; window <= OUT_OF_ORDER; window += OUT_OF_ORDER)
        assert_cycles(toy_core(window), 5 + 3, BODY(STORE(STORE, 1), OP(LOAD, 2, 0), OP(MUL32, 1, 2)));
    /* From another address, the load breaks the chain, and three instructions go two at a time. */
    assert_cycles(toy_core(OUT_OF_ORDER), 1.5, BODY(STORE(STORE, 1), OP(LOAD, 2, 0), OP(MUL32, 1, 2)), .apart = 8);
}

static void cycles_are_charged_to_their_cause(void **state)
{
    (void)state;
    /* Two instructions have one cycle of issue; the rest of the chain's 43 is split as their latencies are. */
    struct bf_cost cost = time_loop(toy_core(OUT_OF_ORDER), (struct loop){BODY(OP(FP_ADD_D, 1, 2), OP(MUL32, 2, 1))});
    assert_near(cost.cycles[BF_CAUSE_ISSUE], 1, 0.01);
    assert_near(cost.cycles[BF_CAUSE_FLOAT], 42 * 40 / 43.0, 0.01);
    assert_near(cost.cycles[BF_CAUSE_DEPENDENCIES], 42 * 3 / 43.0, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_takes_the_sum_of_its_latencies),
        cmocka_unit_test(independent_work_goes_at_the_narrowest_width),
        cmocka_unit_test(operations_queue_for_their_pipe),
        cmocka_unit_test(an_accumulator_is_needed_late),
        cmocka_unit_test(only_an_out_of_order_core_runs_past_a_wait),
        cmocka_unit_test(the_reorder_window_bounds_what_overlaps),
        cmocka_unit_test(a_misprediction_costs_the_penalty_on_a_core_that_makes_it),
        cmocka_unit_test(a_taken_branch_leaves_a_bubble_unless_it_is_recent),
        cmocka_unit_test(a_fused_pair_takes_one_slot),
        cmocka_unit_test(a_load_waits_for_the_store_that_it_reads),
        cmocka_unit_test(cycles_are_charged_to_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
