/* Merging a thread's log, against sums and ranks worked out by hand. */
#include "unit.h"

#include "plugin/log/merge.h"

enum { LENGTH = 1000 };
static struct bf_stretch_record records[LENGTH];

static void a_short_log_is_left_alone(void **state G_GNUC_UNUSED)
{
    for (int i = 0; i < 4; i++)
        records[i] = (struct bf_stretch_record){.stretch.instructions = i};
    assert_int_equal(bf_stretches_merge(records, 4, 4), 4);
    for (int i = 0; i < 4; i++)
        assert_int_equal(records[i].stretch.instructions, i);
}

static void a_heavy_stretch_keeps_its_place_and_its_dependency(void **state G_GNUC_UNUSED)
{
    for (int i = 0; i < LENGTH; i++)
        records[i] = (struct bf_stretch_record){
            .stretch = {.after_thread = i + 1, .link = BF_LINK_WAKE, .instructions = i == 501 ? 1000000000 : 10}};
    assert_int_equal(bf_stretches_merge(records, LENGTH, 4), 3);
    static const uint64_t expected[][3] = {{1, 5010, 500}, {502, 1000000000, 0}, {503, 4980, 497}};
    for (int i = 0; i < 3; i++) {
        assert_int_equal(records[i].stretch.after_thread, expected[i][0]);
        assert_int_equal(records[i].stretch.instructions, expected[i][1]);
        assert_int_equal(records[i].stretch.wakeups, expected[i][2]);
    }
}

static void iterations_that_never_end_do_not_fill_the_log(void **state G_GNUC_UNUSED)
{
    for (int i = 0; i < LENGTH; i++)
        records[i] = (struct bf_stretch_record){.stretch = {.flags = BF_STRETCH_BEGINS_ITERATION, .instructions = 10}};
    assert_in_range(bf_stretches_merge(records, LENGTH, 20), 1, 20);
}

static void every_sum_is_kept(void **state G_GNUC_UNUSED)
{
    const struct bf_stretch each = {.instructions = 100,
                                    .far_lines = {2, 1},
                                    .transfers = 3,
                                    .system_calls = 4,
                                    .kernel_bytes = 5,
                                    .page_faults = 6,
                                    .spawns = 7,
                                    .lock = 9,
                                    .locked_instructions = 40,
                                    .handoff_instructions = 11,
                                    .crowd_instructions = 12,
                                    .wakeups = 13,
                                    .sleeps = 1,
                                    .ticks = 2,
                                    .sleep_seconds = 0.5,
                                    .covered_seconds = 0.25,
                                    .period_seconds = 2,
                                    .outside_seconds = 4,
                                    .arrival_seconds = 8};
    for (int i = 0; i < LENGTH; i++)
        records[i] = (struct bf_stretch_record){.stretch = each};
    const uint32_t length = bf_stretches_merge(records, LENGTH, 20);
    assert_in_range(length, 5, 20);
#define ASSERT_SUM(field)                                                                                              \
    do {                                                                                                               \
        double sum = 0;                                                                                                \
        for (uint32_t i = 0; i < length; i++)                                                                          \
            sum += (double)records[i].stretch.field;                                                                   \
        assert_near(sum, LENGTH *(double)each.field, 1e-12);                                                           \
    } while (0)
    ASSERT_SUM(instructions);
    ASSERT_SUM(far_lines[0]);
    ASSERT_SUM(far_lines[1]);
    ASSERT_SUM(transfers);
    ASSERT_SUM(system_calls);
    ASSERT_SUM(kernel_bytes);
    ASSERT_SUM(page_faults);
    ASSERT_SUM(spawns);
    ASSERT_SUM(locked_instructions);
    ASSERT_SUM(handoff_instructions);
    ASSERT_SUM(crowd_instructions);
    ASSERT_SUM(wakeups);
    ASSERT_SUM(sleeps);
    ASSERT_SUM(ticks);
    ASSERT_SUM(sleep_seconds);
    ASSERT_SUM(covered_seconds);
    ASSERT_SUM(period_seconds);
    ASSERT_SUM(outside_seconds);
    ASSERT_SUM(arrival_seconds);
    assert_true(records[0].stretch.flags & BF_STRETCH_MERGED);
}

static void the_larger_part_gives_the_lock_the_cpus_and_the_priority(void **state G_GNUC_UNUSED)
{
    records[0] = (struct bf_stretch_record){
        .stretch = {.instructions = 100, .cpus = 1, .priority = 5, .lock = 7, .locked_instructions = 90}};
    records[1] = (struct bf_stretch_record){
        .stretch = {.instructions = 300, .cpus = 2, .priority = 6, .lock = 8, .locked_instructions = 20},
        .handoff_instructions = 50};
    assert_int_equal(bf_stretches_merge(records, 2, 1), 1);
    const struct bf_stretch *sum = &records[0].stretch;
    assert_true(sum->cpus == 2 && sum->priority == 6 && sum->lock == 7 && sum->locked_instructions == 90);
    assert_true(sum->handoff_instructions == 50 && (sum->flags & BF_STRETCH_MERGED));
}

static void a_period_that_follows_a_sleep_takes_it_in(void **state G_GNUC_UNUSED)
{
    records[0] = (struct bf_stretch_record){.stretch = {.sleeps = 1, .sleep_seconds = 3}};
    records[1] = (struct bf_stretch_record){.stretch = {.flags = BF_STRETCH_ANCHORED, .ticks = 1, .period_seconds = 4}};
    assert_int_equal(bf_stretches_merge(records, 2, 1), 1);
    assert_true(records[0].stretch.flags & BF_STRETCH_ANCHORED);
    assert_near(records[0].stretch.period_seconds, 3 + 4, 0);
}

/* The iterations take from 1 to 1000, shuffled, so as many take longer than one as it falls short of 1000. */
static void iterations_keep_their_number_their_worst_and_their_ranks(void **state G_GNUC_UNUSED)
{
    for (int i = 0; i < LENGTH; i++) {
        const int time = i * 377 % LENGTH + 1;
        records[i] = (struct bf_stretch_record){
            .stretch = {.flags = BF_STRETCH_BEGINS_ITERATION, .instructions = time, .iterations = 1},
            .iteration_time = time};
    }
    const uint32_t length = bf_stretches_merge(records, LENGTH, 400);
    assert_in_range(length, 50, 400);
    uint64_t counts[LENGTH + 1] = {0}, instructions = 0, longer = 0;
    for (uint32_t i = 0; i < length; i++) {
        const struct bf_stretch *stretch = &records[i].stretch;
        instructions += stretch->instructions;
        if (!stretch->iterations)
            continue;
        assert_true(stretch->flags & BF_STRETCH_BEGINS_ITERATION);
        assert_int_equal(stretch->instructions, records[i].iteration_time);
        counts[stretch->instructions] = stretch->iterations;
    }
    assert_int_equal(instructions, LENGTH * (LENGTH + 1) / 2);
    assert_int_equal(counts[LENGTH], 1);
    for (int time = LENGTH; time > 0; longer += counts[time--]) {
        if (!counts[time])
            continue;
        assert_int_equal(LENGTH - time, longer + (counts[time] - 1) / 2);
        assert_true(counts[time] <= 1 + longer / 5);
    }
    assert_int_equal(longer, LENGTH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_log_is_left_alone),
        cmocka_unit_test(a_heavy_stretch_keeps_its_place_and_its_dependency),
        cmocka_unit_test(iterations_that_never_end_do_not_fill_the_log),
        cmocka_unit_test(every_sum_is_kept),
        cmocka_unit_test(the_larger_part_gives_the_lock_the_cpus_and_the_priority),
        cmocka_unit_test(a_period_that_follows_a_sleep_takes_it_in),
        cmocka_unit_test(iterations_keep_their_number_their_worst_and_their_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
