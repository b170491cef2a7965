/* The timeline's rules that depend on how fast the emulator is, with that speed under the test's control. */
#include "plugin/timeline/pacing.h"
#include "plugin/timeline/pipes.h"
#include "plugin/timeline/segments.h"
#include "unit.h"

static const int64_t millisecond = 1000000, boot = 123456789123;

/* What the emulator makes of a cycle's work: never the same twice, and never round. */
static int64_t emulated(int cycle, int64_t about)
{
    return about + about / 2 * (cycle % 3) + 7919 * cycle + 13;
}

static void a_grid_of_deadlines_is_a_period_however_late(void **state G_GNUC_UNUSED)
{
    const int64_t period = 33333333;
    struct bf_pacer pacer = {0};
    int64_t now = boot;
    bf_pacer_read_clock(&pacer, now, 0);
    for (int cycle = 1; cycle < 10; cycle++) {
        now += emulated(cycle, 200 * millisecond);
        struct bf_intent intent = bf_pacer_sleep_until(&pacer, boot + cycle * period, now, cycle * 1000000ULL);
        assert_int_equal(intent.sleep, 0);
        assert_int_equal(intent.period, cycle > 1 ? period : 0);
    }
}

/* Python's time.sleep() is such a call. */
static void a_deadline_that_is_now_plus_a_constant_is_a_fixed_sleep(void **state G_GNUC_UNUSED)
{
    const int64_t lengths[] = {10 * millisecond, 33333333};
    for (int i = 0; i < 2; i++) {
        struct bf_pacer pacer = {0};
        int64_t now = boot;
        for (int cycle = 1; cycle < 10; cycle++, now += lengths[i]) {
            now += emulated(cycle, 1000);
            bf_pacer_read_clock(&pacer, now, cycle * 1000000ULL);
            struct bf_intent intent = bf_pacer_sleep_until(&pacer, now + lengths[i], now + 99, cycle * 1000000ULL + 50);
            assert_int_equal(intent.sleep, lengths[i]);
            assert_int_equal(intent.period, 0);
        }
    }
}

static void sleeping_for_what_is_left_is_a_period(void **state G_GNUC_UNUSED)
{
    const int64_t period = 10 * millisecond;
    struct bf_pacer pacer = {0};
    for (int cycle = 1; cycle < 10; cycle++) {
        /* The sixth is late, and does not sleep. */
        if (cycle == 6)
            continue;
        int64_t now = boot + (cycle - 1) * period + emulated(cycle, 3 * millisecond);
        bf_pacer_read_clock(&pacer, now, cycle * 1000000ULL);
        struct bf_intent intent = bf_pacer_sleep_for(&pacer, boot + cycle * period - now, cycle * 1000000ULL + 50);
        assert_int_equal(intent.period, cycle < 3 ? 0 : cycle == 7 ? 2 * period : period);
    }
}

static struct bf_moment transfer(struct bf_pipe *pipe, bool writes, uint64_t position, uint64_t bytes)
{
    bf_pipe_begin(writes ? &pipe->writes : &pipe->reads, &(struct bf_moment){.thread = 1 + writes, position, 0, 0});
    return writes ? bf_pipe_write(pipe, bytes) : bf_pipe_read(pipe, bytes);
}

static void a_pipe_ties_each_call_to_the_one_that_it_needed(void **state G_GNUC_UNUSED)
{
    const uint64_t quarter = BF_PIPE_BYTES / 4;
    struct bf_pipe pipe = {0};
    for (uint64_t write = 1; write <= 4; write++)
        assert_int_equal(transfer(&pipe, true, write, quarter).thread, 0);
    for (uint64_t read = 1; read <= 3; read++)
        assert_int_equal(transfer(&pipe, false, 100 + read, quarter).position, read);
    assert_int_equal(transfer(&pipe, true, 5, quarter).position, 101);
    assert_int_equal(transfer(&pipe, false, 104, 2 * quarter).position, 5);
}

static void merging_keeps_sums_and_long_segments(void **state G_GNUC_UNUSED)
{
    struct bf_segment_record records[1000];
    for (int i = 0; i < 1000; i++)
        records[i] = (struct bf_segment_record){
            .segment = {.after_thread = i + 1, .instructions = i == 501 ? 1000000000 : 10, .sleeps = 1}};
    uint32_t length = bf_segments_merge(records, 1000, 4);
    assert_int_equal(length, 3);
    assert_true(records[0].segment.instructions == 5010 && records[0].segment.sleeps == 501);
    assert_true(records[1].segment.after_thread == 502 && records[1].segment.instructions == 1000000000);
    assert_true(records[2].segment.after_thread == 503 && records[2].segment.instructions == 4980);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_of_deadlines_is_a_period_however_late),
        cmocka_unit_test(a_deadline_that_is_now_plus_a_constant_is_a_fixed_sleep),
        cmocka_unit_test(sleeping_for_what_is_left_is_a_period),
        cmocka_unit_test(a_pipe_ties_each_call_to_the_one_that_it_needed),
        cmocka_unit_test(merging_keeps_sums_and_long_segments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
