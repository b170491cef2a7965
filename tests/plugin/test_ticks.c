/* Telling ticks from sleeps, by loops that are played here against a clock of the test's own. */
#include "unit.h"

#include "plugin/log/ticks.h"

#include <glib.h>

static const int64_t millisecond = 1000000, frame = 33333333, boot = 123456789123, call = 310, lateness = 54321;

struct loop {
    struct bf_ticks ticks;
    struct bf_clock_readings readings;
    int64_t now, cpu_time;
};

static void work(struct loop *loop, int64_t time)
{
    loop->now += time;
    loop->cpu_time += time;
}

/* Never the same twice, and never round. */
static int64_t uneven(int64_t cycle, int64_t about)
{
    return about + about / 2 * (cycle % 3) + 7919 * cycle * cycle + 13;
}

static int64_t read_clock(struct loop *loop)
{
    bf_clock_readings_add(&loop->readings, (struct bf_reading){loop->now, loop, loop->cpu_time});
    work(loop, call);
    return loop->now - call;
}

static struct bf_tick wait_until(struct loop *loop, int64_t deadline, bool is_absolute)
{
    const struct bf_timeout timeout = {loop->now, deadline, is_absolute, false, loop, loop->cpu_time};
    loop->now = deadline > loop->now ? deadline + lateness : loop->now;
    return bf_ticks_classify(&loop->ticks, &loop->readings, &timeout, loop->now);
}

static struct bf_tick sleep_for(struct loop *loop, int64_t length)
{
    return wait_until(loop, loop->now + length, false);
}

static void a_grid_of_deadlines_is_a_period_however_late(void **state G_GNUC_UNUSED)
{
    for (int is_late = 0; is_late < 2; is_late++) {
        struct loop loop = {.now = boot};
        read_clock(&loop);
        for (int cycle = 1; cycle < 10; cycle++) {
            work(&loop, uneven(cycle, (is_late ? 200 : 5) * millisecond));
            const struct bf_tick tick = wait_until(&loop, boot + cycle * frame, true);
            assert_int_equal(tick.period, cycle > 1 ? frame : 0);
            assert_int_equal(tick.missed, is_late && cycle > 1);
        }
    }
}

/* Python's time.sleep() is such a call. */
static void a_deadline_that_is_now_plus_a_constant_is_a_sleep(void **state G_GNUC_UNUSED)
{
    const int64_t lengths[] = {10 * millisecond, frame};
    for (int i = 0; i < 2; i++) {
        struct loop loop = {.now = boot};
        for (int cycle = 1; cycle < 10; cycle++) {
            work(&loop, uneven(cycle, millisecond));
            assert_int_equal(wait_until(&loop, read_clock(&loop) + lengths[i], true).period, 0);
        }
    }
}

static void a_set_length_is_a_sleep_even_after_even_work_and_a_reading(void **state G_GNUC_UNUSED)
{
    for (int reads = 0; reads < 2; reads++) {
        struct loop loop = {.now = boot};
        for (int cycle = 1; cycle < 10; cycle++) {
            work(&loop, 1234567);
            if (reads)
                read_clock(&loop);
            const struct bf_tick tick = sleep_for(&loop, 10 * millisecond);
            assert_true(tick.period == 0 && tick.from_clock == reads);
        }
    }
}

static void sleeping_for_what_is_left_is_a_period_and_shows_a_missed_tick(void **state G_GNUC_UNUSED)
{
    const int64_t period = 10 * millisecond;
    struct loop loop = {.now = boot};
    for (int cycle = 1; cycle < 10; cycle++) {
        work(&loop, cycle == 6 ? 11 * millisecond : uneven(cycle, 2 * millisecond));
        const int64_t left = boot + cycle * period - read_clock(&loop);
        if (left <= 0)
            continue;
        const struct bf_tick tick = sleep_for(&loop, left);
        assert_int_equal(tick.period, cycle == 1 ? 0 : cycle == 7 ? 2 * period : period);
        assert_int_equal(tick.missed, cycle == 7);
    }
}

/* As poll and epoll_wait take it. */
static void what_is_left_may_be_rounded_to_milliseconds(void **state G_GNUC_UNUSED)
{
    const int64_t period = 20 * millisecond;
    struct loop loop = {.now = boot};
    int64_t sum = 0;
    for (int cycle = 1; cycle <= 12; cycle++) {
        work(&loop, 3 * millisecond * (1 + cycle % 3) + 13);
        const int64_t left = boot + cycle * period - read_clock(&loop);
        const struct bf_tick tick = sleep_for(&loop, (left + millisecond - 1) / millisecond * millisecond);
        sum += cycle > 2 ? tick.period : 0;
    }
    assert_in_range(sum, 10 * period - millisecond, 10 * period + millisecond);
}

static void a_period_may_begin_as_the_thread_wakes(void **state G_GNUC_UNUSED)
{
    struct loop loop = {.now = boot};
    for (int cycle = 1; cycle < 10; cycle++) {
        const int64_t began = read_clock(&loop);
        work(&loop, uneven(cycle, 2 * millisecond));
        const struct bf_tick tick = sleep_for(&loop, began + 10 * millisecond - read_clock(&loop));
        assert_int_equal(tick.period, cycle > 1 ? 10 * millisecond : 0);
        assert_int_equal(tick.from_waking, cycle > 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_of_deadlines_is_a_period_however_late),
        cmocka_unit_test(a_deadline_that_is_now_plus_a_constant_is_a_sleep),
        cmocka_unit_test(a_set_length_is_a_sleep_even_after_even_work_and_a_reading),
        cmocka_unit_test(sleeping_for_what_is_left_is_a_period_and_shows_a_missed_tick),
        cmocka_unit_test(what_is_left_may_be_rounded_to_milliseconds),
        cmocka_unit_test(a_period_may_begin_as_the_thread_wakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
