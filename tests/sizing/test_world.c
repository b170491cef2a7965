/* Verdicts on a program that was shown one board, from logs written over a real trace's windows. */
#include "profile/file.h"
#include "sizing/answer.h"
#include "unit.h"

#define PI4 "raspberry-pi-4b"
#define PI5 "raspberry-pi-5"
#define EIGHT_CPUS "baikal-m-tf307"
#define TWO_CPUS "cubieboard2"
#define HALF_A_GIB "raspberry-pi-zero-2w"

static struct bf_catalog *catalog;
static struct bf_profile *profile;
static struct bf_world *world;
static uint64_t work; /* the instructions of the first thread */

static int read_trace(void **state G_GNUC_UNUSED)
{
    profile = bf_profile_read(BF_SOURCE_DIR "/tests/fixtures/profiles/trace-v1.bfp", &(struct bf_error){""});
    g_ptr_array_set_size(profile->warnings, 0);
    g_array_set_size(profile->trace->iterations, 0);
    struct bf_thread *thread = &g_array_index(profile->trace->threads, struct bf_thread, 0);
    work = thread->instructions;
    thread->system_calls = thread->page_faults = thread->kernel_bytes = thread->spawns = 0;
    g_array_set_size(thread->stretches, 1);
    g_array_index(thread->stretches, struct bf_stretch, 0) = (struct bf_stretch){BF_NONE, .instructions = work};
    world = &profile->trace->world;
    *world = (struct bf_world){PI4, 4, 8.0 * (1 << 30), .has_board_clock = true, .seconds = 1};
    return profile->trace->threads->len != 1;
}

static int free_trace(void **state G_GNUC_UNUSED)
{
    bf_profile_free(profile);
    return 0;
}

static struct bf_stretch *stretch_of(unsigned thread)
{
    return (struct bf_stretch *)g_array_index(profile->trace->threads, struct bf_thread, thread).stretches->data;
}

static void add_equal_threads(unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        struct bf_thread *thread = bf_trace_add_thread(profile->trace);
        thread->instructions = work;
        g_array_append_vals(thread->stretches, stretch_of(0), 1);
    }
}

struct result {
    char text[200]; /* the verdict, then the id of each warning that has the --for of a board in its fix */
    double seconds, high, l2_seconds, instances;
};

static struct result ask(const char *spec, enum bf_demand demand, double deadline_seconds)
{
    struct bf_target target;
    assert_int_equal(bf_catalog_resolve(catalog, spec, &target, &(struct bf_error){""}), 0);
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof target);
    g_autoptr(GArray) measurements = g_array_new(FALSE, FALSE, sizeof(struct bf_measurement));
    g_array_append_val(targets, target);
    struct bf_question question = {catalog, targets, measurements, BF_CHOICE_NAMED,
                                   .requirement = {demand, deadline_seconds, .items = NAN, .instances = 1}};
    struct bf_answer *answer = bf_answer_new(profile, &question, &(struct bf_error){""});
    const struct bf_fit *fit = answer->fits;
    struct result result = {"", fit->span.seconds, fit->span.seconds_high, fit->estimate.cause_seconds[BF_CAUSE_L2],
                            fit->max_instances};
    g_strlcpy(result.text, bf_verdict_names[fit->verdict], sizeof result.text);
    const GPtrArray *lists[] = {answer->warnings, fit->estimate.warnings};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (unsigned i = 0; i < lists[list]->len; i++) {
            const struct bf_warning *warning = bf_warning_at(lists[list], i);
            if (!strstr(warning->text, "'boardfit record --for "))
                continue;
            assert_true(list == 0 || strstr(warning->text, spec));
            g_strlcat(result.text, " ", sizeof result.text);
            g_strlcat(result.text, bf_warning_table[warning->id].name, sizeof result.text);
        }
    }
    bf_answer_free(answer);
    return result;
}

static double seconds_on(const char *spec)
{
    return ask(spec, BF_DEMAND_DEADLINE, 1e6).seconds;
}

#define assert_said(spec, demand, seconds, expected)                                                                   \
    do {                                                                                                               \
        struct result result = ask(spec, BF_DEMAND_##demand, seconds);                                                 \
        assert_string_equal(result.text, expected);                                                                    \
    } while (0)

static void a_program_that_asks_but_runs_one_thread_keeps_its_verdict(void **state G_GNUC_UNUSED)
{
    world->asked = BF_ASKED_CPUS | BF_ASKED_RAM;
    world->clock_readings = 1000;
    assert_said(EIGHT_CPUS, DEADLINE, 1000, "fits");
    assert_said(HALF_A_GIB, REALTIME, 1000, "fits");
    /* Unless it may have kept to one thread for want of CPUs. */
    *world = (struct bf_world){TWO_CPUS, 2, .asked = BF_ASKED_CPUS, .has_board_clock = true};
    assert_said(EIGHT_CPUS, DEADLINE, 1000, "fits other-cpu-count");
}

static void more_cpus_withhold_only_a_too_slow_that_they_could_mend(void **state G_GNUC_UNUSED)
{
    add_equal_threads(3);
    double seconds = seconds_on(EIGHT_CPUS);
    assert_said(EIGHT_CPUS, DEADLINE, 0.55 * seconds, "too-slow");
    world->asked = BF_ASKED_CPUS;
    assert_said(EIGHT_CPUS, DEADLINE, 0.55 * seconds, "unknown more-cpus");
    assert_said(EIGHT_CPUS, DEADLINE, 0.2 * seconds, "too-slow other-cpu-count");
    assert_said(EIGHT_CPUS, DEADLINE, 2 * seconds, "fits other-cpu-count");
    assert_said(PI5, DEADLINE, 1000, "fits");
}

static void fewer_cpus_withhold_only_a_fits_that_one_core_would_lose(void **state G_GNUC_UNUSED)
{
    add_equal_threads(3);
    world->asked = BF_ASKED_CPUS;
    double high = ask(TWO_CPUS, BF_DEMAND_DEADLINE, 1e6).high;
    assert_said(TWO_CPUS, DEADLINE, 1.9 * high, "unknown fewer-cpus");
    assert_said(TWO_CPUS, DEADLINE, 2.1 * high, "fits other-cpu-count");
}

static void less_ram_matters_to_a_program_that_asked_and_used_much(void **state G_GNUC_UNUSED)
{
    profile->figures[BF_FIGURE_PEAK_RSS_BYTES] = 130 << 20;
    assert_said(HALF_A_GIB, DEADLINE, 1000, "fits");
    world->asked = BF_ASKED_RAM;
    assert_said(HALF_A_GIB, DEADLINE, 1000, "unknown less-ram");
    assert_said(PI4, DEADLINE, 1000, "fits");
    profile->figures[BF_FIGURE_PEAK_RSS_BYTES] = 126 << 20;
    assert_said(HALF_A_GIB, DEADLINE, 1000, "fits");
}

static void a_time_limit_holds_only_where_it_was_recorded(void **state G_GNUC_UNUSED)
{
    world->has_time_limit = true;
    assert_said(PI4, DEADLINE, 1000, "fits");
    assert_said(PI4 "@1000", DEADLINE, 1000, "unknown time-limit");
    assert_said(PI5, DEADLINE, 1e-9, "unknown time-limit");
    assert_said(PI5, RATE, 1000, "fits time-limit");
    g_strlcpy(world->board, "a-board-of-someone-else", sizeof world->board);
    assert_said(PI4, DEADLINE, 1000, "unknown time-limit");
    *world->board = 0;
    assert_said(PI5, DEADLINE, 1000, "fits");
}

/* 1,000 ticks, which keep a Raspberry Pi 4 this busy. */
static void pace(double load)
{
    world->seconds = seconds_on(PI4) / load;
    world->idle_seconds = world->seconds * (1 - load);
    stretch_of(0)->flags = BF_STRETCH_MERGED;
    stretch_of(0)->period_seconds = world->seconds;
    stretch_of(0)->ticks = 1000;
}

static void a_program_that_falls_behind_never_fits(void **state G_GNUC_UNUSED)
{
    pace(0.4);
    assert_said(PI4, DEADLINE, 1000, "fits");
    assert_said(PI4 "@400", DEADLINE, 1000, "unknown core-saturated");
    /* Four cores keep the pace of ten copies, less what they lose to each other. */
    assert_in_range(ask(PI4, BF_DEMAND_DEADLINE, 1000).instances, 8, 10);
    world->missed_ticks = 10;
    assert_said(PI4, DEADLINE, 1000, "fits");
    world->missed_ticks = 11;
    assert_said(PI4, DEADLINE, 1000, "unknown core-saturated");
    assert_said(PI5, DEADLINE, 1000, "fits");
    *world->board = 0;
    assert_said(PI4 "@400", DEADLINE, 1000, "fits may-fall-behind");
}

static void a_busy_pace_with_an_eye_on_the_clock_may_have_shed_work(void **state G_GNUC_UNUSED)
{
    pace(0.8);
    world->clock_readings = 20;
    assert_said(PI5, DEADLINE, 1000, "fits");
    world->clock_readings = 1000;
    assert_said(PI5, DEADLINE, 1000, "unknown may-shed-work");
    world->idle_seconds = 0.3 * world->seconds;
    assert_said(PI5, DEADLINE, 1000, "fits");
    world->missed_ticks = 11;
    assert_said(PI5, DEADLINE, 1000, "unknown may-shed-work");
}

static void so_may_a_run_that_never_sleeps_and_is_just_on_time(void **state G_GNUC_UNUSED)
{
    world->seconds = 100;
    world->clock_readings = 90;
    assert_said(PI5, REALTIME, 103, "unknown may-shed-work");
    assert_said(PI5, REALTIME, 110, "fits");
    assert_said(PI5, DEADLINE, 103, "fits");
    world->clock_readings = 2;
    assert_said(PI5, REALTIME, 103, "fits");
}

static void a_thread_that_only_watches_sheds_nothing(void **state G_GNUC_UNUSED)
{
    world->clock_readings = 1000;
    struct bf_stretch watching = {BF_NONE, .flags = BF_STRETCH_MERGED, .sleeps = 100, .sleep_seconds = 1};
    g_array_append_val(bf_trace_add_thread(profile->trace)->stretches, watching);
    assert_said(PI5, DEADLINE, 1000, "fits");
}

static void the_hosts_clock_matters_to_a_program_that_it_hurried(void **state G_GNUC_UNUSED)
{
    world->has_board_clock = false;
    assert_said(PI4, RATE, 1000, "fits");
    world->missed_ticks = 1;
    assert_said(PI4, RATE, 1000, "unknown host-clock");
    world->missed_ticks = 0;
    world->has_time_limit = true;
    assert_said(PI4, RATE, 1000, "unknown host-clock time-limit");
}

static void transfers_cost_less_among_fewer_cores(void **state G_GNUC_UNUSED)
{
    /* The Cortex-A72's take 134 cycles. */
    struct result before = ask(PI4 "@1000", BF_DEMAND_DEADLINE, 1e6);
    stretch_of(0)->transfers = 1000000000;
    struct result after = ask(PI4 "@1000", BF_DEMAND_DEADLINE, 1e6);
    assert_near(after.seconds - before.seconds, 134, 1e-6);
    assert_near(after.l2_seconds - before.l2_seconds, 134, 1e-6);
    assert_true(after.high > after.seconds * exp(0.49 * BF_RANGE_SIGMAS));
    world->cpus = 7;
    assert_near(seconds_on(PI4 "@1000") - before.seconds, 67, 1e-6);
}

int main(void)
{
#define WITH_TRACE(test) cmocka_unit_test_setup_teardown(test, read_trace, free_trace)
    const struct CMUnitTest tests[] = {
        WITH_TRACE(a_program_that_asks_but_runs_one_thread_keeps_its_verdict),
        WITH_TRACE(more_cpus_withhold_only_a_too_slow_that_they_could_mend),
        WITH_TRACE(fewer_cpus_withhold_only_a_fits_that_one_core_would_lose),
        WITH_TRACE(less_ram_matters_to_a_program_that_asked_and_used_much),
        WITH_TRACE(a_time_limit_holds_only_where_it_was_recorded),
        WITH_TRACE(a_program_that_falls_behind_never_fits),
        WITH_TRACE(a_busy_pace_with_an_eye_on_the_clock_may_have_shed_work),
        WITH_TRACE(so_may_a_run_that_never_sleeps_and_is_just_on_time),
        WITH_TRACE(a_thread_that_only_watches_sheds_nothing),
        WITH_TRACE(the_hosts_clock_matters_to_a_program_that_it_hurried),
        WITH_TRACE(transfers_cost_less_among_fewer_cores),
    };
    catalog = bf_catalog_open_reference(&(struct bf_error){""});
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    bf_catalog_close(catalog);
    return failures;
}
