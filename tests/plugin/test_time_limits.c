/* Telling work that lasts for a set time from work of a set size. */
#include "unit.h"

#include "plugin/log/limits.h"

#include <glib.h>
#include <stdbool.h>

static const int64_t microsecond = 1000, millisecond = 1000000, second = 1000000000, boot = 123456789123;

/* Reads the clock once, and then after each of `rounds`. */
static int64_t limit_of_rounds(struct bf_clock_watch *watch, int64_t rounds, int64_t gap)
{
    int64_t limited = 0;
    for (int64_t round = 0; round <= rounds; round++)
        limited += bf_limit_of_reading(watch, boot + round * gap);
    return limited;
}

static void readings_that_span_a_round_time_are_a_limit(void **state G_GNUC_UNUSED)
{
    static const struct {
        int64_t rounds, gap_microseconds;
        bool is_limit;
    } loops[] = {
        {1429, 700, true},  /* the first to pass a second */
        {429, 700, true},   /* and 0.3 s */
        {1500, 700, false}, /* 1.05 s */
        {1440, 700, false}, /* eleven rounds too many */
        {20, 5000, false},  /* too few readings to tell */
        {50, 20000, false}, /* and too far apart */
        {40, 10, false},    /* no time at all is round too */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
        struct bf_clock_watch watch = {0};
        const int64_t gap = loops[i].gap_microseconds * microsecond;
        assert_int_equal(limit_of_rounds(&watch, loops[i].rounds, gap), 0);
        assert_int_equal(bf_limit_of_watch(&watch), loops[i].is_limit ? loops[i].rounds * gap : 0);
        assert_int_equal(bf_limit_of_watch(&watch), 0);
    }
}

static void a_late_reading_ends_the_watch(void **state G_GNUC_UNUSED)
{
    struct bf_clock_watch watch = {0};
    limit_of_rounds(&watch, 2000, millisecond);
    assert_int_equal(bf_limit_of_reading(&watch, boot + 3 * second), 2 * second);
    assert_int_equal(bf_limit_of_watch(&watch), 0);
}

static void work_of_a_set_size_is_seldom_mistaken(void **state G_GNUC_UNUSED)
{
    int mistaken = 0;
    for (int rounds = 1000; rounds < 3000; rounds++) {
        struct bf_clock_watch watch = {0};
        limit_of_rounds(&watch, rounds, 1013 * microsecond);
        mistaken += bf_limit_of_watch(&watch) > 0;
    }
    /* Within 1 ms of a tenth of a second, or 4 ms of a whole one. */
    assert_near(mistaken, 2000 * (0.02 + 0.006), 0.1);
}

static void watching_the_clock_and_nothing_else_is_ruled_by_it(void **state G_GNUC_UNUSED)
{
    struct bf_clock_watch watch = {0};
    assert_near((double)limit_of_rounds(&watch, 77777, 100), 7777700, 0.001);
    watch = (struct bf_clock_watch){0};
    assert_int_equal(limit_of_rounds(&watch, 50, 100), 0);
}

static void a_timer_is_a_limit_only_to_a_program_at_work(void **state G_GNUC_UNUSED)
{
    assert_int_equal(bf_limit_of_timer(second, 900 * millisecond), second);
    assert_int_equal(bf_limit_of_timer(second, 4 * second), second);
    assert_int_equal(bf_limit_of_timer(second, 100 * millisecond), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readings_that_span_a_round_time_are_a_limit),
        cmocka_unit_test(a_late_reading_ends_the_watch),
        cmocka_unit_test(work_of_a_set_size_is_seldom_mistaken),
        cmocka_unit_test(watching_the_clock_and_nothing_else_is_ruled_by_it),
        cmocka_unit_test(a_timer_is_a_limit_only_to_a_program_at_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
