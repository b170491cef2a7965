/* From readings to figures. Every run here lasts 1,000 ns by the counters' clock. */
#include "unit.h"

#include "record/perf/readings.h"

struct bench {
    struct bf_pmus pmus;
    struct bf_readings readings;
    struct bf_profile *profile;
};

static int set_up(void **state)
{
    static const struct bf_family family = {.name = "any"};
    struct bench *bench = *state = g_new0(struct bench, 1);
    bench->pmus = (struct bf_pmus){.pmus = {{.name = "little", .cpus = "0-3", .family = &family},
                                            {.name = "big", .cpus = "4-5", .family = &family}}};
    bench->profile = bf_profile_new(NULL);
    bench->readings.task_seconds = bench->profile->figures[BF_FIGURE_CPU_SECONDS] = 2;
    return 0;
}

static int tear_down(void **state)
{
    struct bench *bench = *state;
    bf_profile_free(bench->profile);
    g_free(bench);
    return 0;
}

static void reads(struct bench *bench, unsigned pmu, enum bf_role role, uint64_t value, uint64_t running_ns)
{
    bench->pmus.count = MAX(bench->pmus.count, pmu + 1);
    bench->pmus.pmus[pmu].events[role].present = true;
    bench->readings.events[pmu][role] = (struct bf_counter_reading){value, 1000, running_ns};
}

static const struct bf_profile *scale(struct bench *bench)
{
    bf_readings_scale(&bench->pmus, &bench->readings, bench->profile);
    return bench->profile;
}

static const struct bf_warning *warning(const struct bf_profile *profile, enum bf_warning_id id)
{
    const struct bf_warning *found = bf_warnings_find(profile->warnings, id);
    assert_non_null(found);
    return found;
}

static void an_event_that_took_turns_is_scaled_without_overflow(void **state)
{
    reads(*state, 0, BF_ROLE_INSTRUCTIONS, UINT64_C(1) << 62, 1000);
    reads(*state, 0, BF_ROLE_LOADS, UINT64_C(1) << 58, 250);
    const struct bf_profile *profile = scale(*state);
    assert_near(profile->mix[BF_MIX_LOAD], 0x1p60, 0);
    assert_string_equal(warning(profile, BF_WARNING_MULTIPLEXED)->details[0], "25");
}

static void only_a_believable_zero_is_kept(void **state)
{
    reads(*state, 0, BF_ROLE_INSTRUCTIONS, 5000, 1000);
    reads(*state, 0, BF_ROLE_LOADS, 0, 1000);
    reads(*state, 0, BF_ROLE_FLOAT, 0, 1000);
    reads(*state, 0, BF_ROLE_SIMD, 0, 0);
    const struct bf_profile *profile = scale(*state);
    assert_true(profile->mix[BF_MIX_FLOAT] == 0);
    assert_false(bf_known(profile->mix[BF_MIX_LOAD]) || bf_known(profile->mix[BF_MIX_SIMD]));
    assert_false(bf_known(profile->mix[BF_MIX_CRYPTO]));
    assert_string_equal(warning(profile, BF_WARNING_EVENTS_NOT_COUNTED)->details[0], "loads, SIMD");
}

/* Scaling each PMU by itself would give 3,000 + 6,000 instructions. */
static void unlike_cores_are_added_and_then_scaled_once(void **state)
{
    reads(*state, 0, BF_ROLE_INSTRUCTIONS, 900, 300);
    reads(*state, 1, BF_ROLE_INSTRUCTIONS, 4200, 700);
    reads(*state, 0, BF_ROLE_BRANCHES, 100, 150);
    reads(*state, 1, BF_ROLE_BRANCHES, 300, 350);
    const struct bf_profile *profile = scale(*state);
    assert_near(profile->figures[BF_FIGURE_INSTRUCTIONS], 5100, 0);
    assert_near(profile->figures[BF_FIGURE_BRANCHES], 800, 0);
    assert_string_equal(warning(profile, BF_WARNING_MIXED_CORES)->details[2], "4-5");
}

static void a_cluster_that_never_ran_changes_nothing(void **state)
{
    reads(*state, 0, BF_ROLE_INSTRUCTIONS, 0, 0);
    reads(*state, 1, BF_ROLE_INSTRUCTIONS, 4200, 1000);
    const struct bf_profile *profile = scale(*state);
    assert_near(profile->figures[BF_FIGURE_INSTRUCTIONS], 4200, 0);
    assert_int_equal(profile->warnings->len, 0);
}

/* Loads are 3,000 of 10,000 speculated instructions over the whole run, so 30% of the 8,000 that retired. */
static void a_speculative_event_is_a_share_of_the_speculated(void **state)
{
    struct bench *bench = *state;
    reads(bench, 0, BF_ROLE_INSTRUCTIONS, 8000, 1000);
    reads(bench, 0, BF_ROLE_SPECULATED, 5000, 500);
    reads(bench, 0, BF_ROLE_LOADS, 750, 250);
    bench->pmus.pmus[0].events[BF_ROLE_LOADS].speculative = true;
    assert_near(scale(bench)->mix[BF_MIX_LOAD], 2400, 0);
}

static void a_class_of_two_events_is_their_sum_or_unknown(void **state)
{
    reads(*state, 0, BF_ROLE_INSTRUCTIONS, 8000, 1000);
    reads(*state, 0, BF_ROLE_SIMD, 100, 1000);
    reads(*state, 0, BF_ROLE_MORE_SIMD, 20, 500);
    reads(*state, 0, BF_ROLE_CRYPTO, 100, 1000);
    reads(*state, 0, BF_ROLE_MORE_CRYPTO, 0, 0);
    const struct bf_profile *profile = scale(*state);
    assert_near(profile->mix[BF_MIX_SIMD], 140, 0);
    assert_false(bf_known(profile->mix[BF_MIX_CRYPTO]));
}

static void a_dead_pmu_gives_no_counts(void **state)
{
    reads(*state, 0, BF_ROLE_INSTRUCTIONS, 0, 1000);
    reads(*state, 0, BF_ROLE_CYCLES, 77, 1000);
    const struct bf_profile *profile = scale(*state);
    assert_false(bf_known(profile->figures[BF_FIGURE_INSTRUCTIONS]) || bf_known(profile->figures[BF_FIGURE_CYCLES]));
    assert_non_null(bf_warnings_find(profile->warnings, BF_WARNING_NOTHING_COUNTED));
}

static void prefetches_add_to_the_lines_from_memory_up_to_those_that_reached_l1(void **state)
{
    reads(*state, 0, BF_ROLE_INSTRUCTIONS, 8000, 1000);
    reads(*state, 0, BF_ROLE_L1D_MISSES, 500, 1000);
    reads(*state, 0, BF_ROLE_LAST_LEVEL_MISSES, 50, 1000);
    assert_near(scale(*state)->figures[BF_FIGURE_MEMORY_FILLS], 50, 0);
    reads(*state, 0, BF_ROLE_PREFETCH_MISSES, 400, 1000);
    assert_near(scale(*state)->figures[BF_FIGURE_MEMORY_FILLS], 450, 0);
    reads(*state, 0, BF_ROLE_PREFETCH_MISSES, 480, 1000);
    assert_near(scale(*state)->figures[BF_FIGURE_MEMORY_FILLS], 500, 0);
    reads(*state, 0, BF_ROLE_PREFETCH_MISSES, 0, 0);
    assert_false(bf_known(scale(*state)->figures[BF_FIGURE_MEMORY_FILLS]));
}

static void is_core(struct bench *bench, struct bf_core_id core)
{
    bench->pmus.pmus[0].family = bf_family_of(&core, "cpu");
    reads(bench, 0, BF_ROLE_INSTRUCTIONS, 1000, 1000);
}

static void zen_4_counts_crypto_once(void **state)
{
    is_core(*state, (struct bf_core_id){"AuthenticAMD", 0x19, 0x61});
    reads(*state, 0, BF_ROLE_MORE_SIMD, 500, 1000);
    reads(*state, 0, BF_ROLE_CRYPTO, 300, 1000);
    assert_near(scale(*state)->mix[BF_MIX_SIMD], 200, 0);
}

static void skylake_knows_nothing_of_integer_simd_and_counts_an_fma_twice(void **state)
{
    is_core(*state, (struct bf_core_id){"GenuineIntel", 6, 0x5e});
    reads(*state, 0, BF_ROLE_SIMD, 0, 1000);
    assert_false(bf_known(scale(*state)->mix[BF_MIX_SIMD]));
    reads(*state, 0, BF_ROLE_BRANCHES, 100, 1000);
    reads(*state, 0, BF_ROLE_SIMD, 1600, 1000);
    assert_near(scale(*state)->mix[BF_MIX_SIMD], 900, 0);
}

static void each_doubt_has_its_warning(void **state)
{
    struct bench *bench = *state;
    is_core(bench, (struct bf_core_id){"AuthenticAMD", 0x19, 0x21});
    bench->readings.busy_per_core = 1;
    assert_int_equal(scale(bench)->warnings->len, 1);
    warning(bench->profile, BF_WARNING_SIMD_COUNTED_AS_FLOAT);
    bench->readings.busy_per_core = 1.9;
    warning(scale(bench), BF_WARNING_CORES_SHARED);
    is_core(bench, (struct bf_core_id){"arm", 0x41, 0xc09});
    warning(scale(bench), BF_WARNING_SPECULATIVE_COUNT);
    reads(bench, 0, BF_ROLE_LOADS, 100, 500);
    bench->profile->figures[BF_FIGURE_CPU_SECONDS] = 0.5;
    warning(scale(bench), BF_WARNING_MULTIPLEXED_SHORT_RUN);
    bench->readings.task_seconds = 0.1;
    assert_string_equal(warning(scale(bench), BF_WARNING_COUNTERS_DETACHED)->details[0], "20");
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(an_event_that_took_turns_is_scaled_without_overflow),
        TEST(only_a_believable_zero_is_kept),
        TEST(unlike_cores_are_added_and_then_scaled_once),
        TEST(a_cluster_that_never_ran_changes_nothing),
        TEST(a_speculative_event_is_a_share_of_the_speculated),
        TEST(a_class_of_two_events_is_their_sum_or_unknown),
        TEST(a_dead_pmu_gives_no_counts),
        TEST(prefetches_add_to_the_lines_from_memory_up_to_those_that_reached_l1),
        TEST(zen_4_counts_crypto_once),
        TEST(skylake_knows_nothing_of_integer_simd_and_counts_an_fma_twice),
        TEST(each_doubt_has_its_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
