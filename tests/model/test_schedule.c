#include "model/sched/schedule.h"
#include "unit.h"

/* In these tests an instruction takes one second. */
#define FREE .after_thread = BF_NONE
#define AFTER(thread, count) .after_thread = (thread), .after_instructions = (count)
#define ADD_THREAD(trace, ...)                                                                                         \
    add_thread(trace, (struct bf_segment[]){__VA_ARGS__},                                                              \
               sizeof(struct bf_segment[]){__VA_ARGS__} / sizeof(struct bf_segment))

static const double even_pace[] = {1, 2, 3, 4};

static void add_thread(struct bf_trace *trace, const struct bf_segment *segments, size_t count)
{
    struct bf_thread *thread = bf_trace_add_thread(trace);
    g_array_append_vals(thread->segments, segments, count);
    for (size_t i = 0; i < count; i++)
        thread->instructions += segments[i].instructions;
}

static struct bf_schedule paced(const struct bf_trace *trace, const double *pace, unsigned cores)
{
    g_autofree double *seconds = g_new(double, trace->threads->len);
    for (unsigned i = 0; i < trace->threads->len; i++)
        seconds[i] = g_array_index(trace->threads, struct bf_thread, i).instructions;
    return bf_schedule_run(trace, seconds, (struct bf_pace){pace, cores}, NULL);
}

static void assert_seconds(const struct bf_trace *trace, unsigned cores, double expected)
{
    assert_near(paced(trace, even_pace, cores).seconds, expected, 1e-9);
}

static void serial_phases_surround_a_parallel_one(void **state)
{
    ADD_THREAD(*state, {FREE, .instructions = 10}, {AFTER(1, 100)}, {AFTER(2, 100)}, {AFTER(3, 100)},
               {AFTER(4, 100), .instructions = 5});
    for (int worker = 0; worker < 4; worker++)
        ADD_THREAD(*state, {AFTER(0, 10), .instructions = 100});
    assert_seconds(*state, 4, 10 + 100 + 5);
    assert_seconds(*state, 2, 10 + 200 + 5);
    assert_seconds(*state, 1, 10 + 400 + 5);
    assert_near(paced(*state, even_pace, 2).core_seconds, 415, 1e-9);
    /* Two big cores, and two of half their speed. */
    assert_near(paced(*state, (double[]){1, 2, 2.5, 3}, 4).seconds, 10 + 400 / 3.0 + 5, 1e-9);
}

static void a_thread_can_start_in_the_middle_of_a_segment(void **state)
{
    ADD_THREAD(*state, {FREE, .instructions = 100});
    ADD_THREAD(*state, {AFTER(0, 60), .instructions = 10, .sleep_seconds = 50});
    assert_seconds(*state, 2, 60 + 10 + 50);
    assert_seconds(*state, 1, 60 + 20 + 50);
}

static void turns_are_serial_whether_merged_or_not(void **state)
{
    ADD_THREAD(*state, {FREE, .instructions = 10}, {AFTER(1, 10), .instructions = 10},
               {AFTER(1, 20), .instructions = 50, .handoff_instructions = 40});
    ADD_THREAD(*state, {AFTER(0, 10), .instructions = 10}, {AFTER(0, 20), .instructions = 10},
               {AFTER(0, 30), .instructions = 50, .handoff_instructions = 40});
    /* The second thread's third turn begins a fifth of the way through the 90 that the first one's last five take. */
    assert_seconds(*state, 4, 40 + 18 + 90);
}

static void handoffs_are_not_counted_twice_on_one_core(void **state)
{
    for (int thread = 0; thread < 2; thread++)
        ADD_THREAD(*state, {FREE, .instructions = 50, .handoff_instructions = 50});
    assert_seconds(*state, 1, 100);
    assert_seconds(*state, 2, 100);
}

static void idle_time_is_what_no_work_hides(void **state)
{
    ADD_THREAD(*state, {FREE, .instructions = 1, .sleep_seconds = 10}, {FREE, .instructions = 1, .outside_seconds = 7});
    ADD_THREAD(*state, {FREE, .instructions = 4});
    struct bf_schedule schedule = paced(*state, even_pace, 2);
    assert_near(schedule.seconds, 1 + 10 + 1 + 7, 1e-9);
    assert_near(schedule.sleep_seconds, 11 - 4, 1e-9);
    assert_near(schedule.outside_seconds, 7, 1e-9);
}

static void a_period_absorbs_the_work_since_the_last(void **state)
{
    ADD_THREAD(*state, {FREE, .instructions = 3, .period_seconds = 10}, {FREE, .instructions = 2},
               {FREE, .instructions = 2, .period_seconds = 10}, {FREE, .instructions = 15, .period_seconds = 10});
    assert_seconds(*state, 1, 10 + 10 + 15);
    assert_near(paced(*state, even_pace, 1).sleep_seconds, 7 + 6, 1e-9);
}

static void an_arrival_absorbs_the_work_since_the_last_wait(void **state)
{
    ADD_THREAD(*state, {FREE, .instructions = 3, .arrival_seconds = 10},
               {FREE, .instructions = 2, .outside_seconds = 5}, {FREE, .instructions = 4, .arrival_seconds = 10});
    assert_seconds(*state, 1, 10 + 7 + 10);
    assert_near(paced(*state, even_pace, 1).outside_seconds, 7 + 5 + 6, 1e-9);
}

static void any_timeline_ends_with_all_its_work_done(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 200; round++) {
        struct bf_trace *trace = bf_trace_new();
        double work = 0;
        for (int thread = 0; thread < 6; thread++) {
            struct bf_segment segments[8];
            for (size_t i = 0; i < G_N_ELEMENTS(segments); i++) {
                segments[i] =
                    (struct bf_segment){AFTER(g_rand_int_range(random, 0, 7), g_rand_int_range(random, 0, 40)),
                                        .instructions = g_rand_int_range(random, 0, 9),
                                        .handoff_instructions = g_rand_int_range(random, 0, 2),
                                        .sleep_seconds = g_rand_int_range(random, 0, 2)};
                work += segments[i].instructions;
            }
            add_thread(trace, segments, G_N_ELEMENTS(segments));
        }
        assert_near(paced(trace, even_pace, 1 + round % 4).core_seconds, work, 1e-9);
        bf_trace_free(trace);
    }
}

static int new_trace(void **state)
{
    *state = bf_trace_new();
    return 0;
}

static int free_trace(void **state)
{
    bf_trace_free(*state);
    return 0;
}

int main(void)
{
#define WITH_TRACE(test) cmocka_unit_test_setup_teardown(test, new_trace, free_trace)
    const struct CMUnitTest tests[] = {
        WITH_TRACE(serial_phases_surround_a_parallel_one),
        WITH_TRACE(a_thread_can_start_in_the_middle_of_a_segment),
        WITH_TRACE(turns_are_serial_whether_merged_or_not),
        WITH_TRACE(handoffs_are_not_counted_twice_on_one_core),
        WITH_TRACE(idle_time_is_what_no_work_hides),
        WITH_TRACE(a_period_absorbs_the_work_since_the_last),
        WITH_TRACE(an_arrival_absorbs_the_work_since_the_last_wait),
        cmocka_unit_test(any_timeline_ends_with_all_its_work_done),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
