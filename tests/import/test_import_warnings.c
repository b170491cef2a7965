/* The warnings of the sample reports, and what --host and --userland make of them. */
#include "import/import.h"
#include "model/model.h"
#include "unit.h"

#define SAMPLES BF_SOURCE_DIR "/tests/fixtures/imports/"

static struct bf_profile *import_sample(const char *file, const char *host, const char *userland)
{
    struct bf_error err;
    g_autofree char *path = g_strconcat(SAMPLES, file, NULL);
    struct bf_profile *profile = bf_import(path, host, bf_isa_named(userland), &err);
    if (!profile)
        fail_msg("%s", err.message);
    return profile;
}

static bool warns(const struct bf_profile *profile, enum bf_warning_id id)
{
    return bf_warnings_find(profile->warnings, id);
}

static void each_sample_has_the_warnings_that_are_listed(void **state G_GNUC_UNUSED)
{
    g_autofree char *table = NULL;
    assert_true(g_file_get_contents(SAMPLES "expected.csv", &table, NULL, NULL));
    g_auto(GStrv) rows = g_strsplit(g_strchomp(table), "\n", -1);
    assert_true(g_str_has_prefix(rows[0], "file,outcome,warning_ids,") && rows[1]);
    for (char **row = rows + 1; *row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, ",", 4), ids = g_strsplit(cells[2], " ", -1);
        if (g_str_equal(cells[1], "refuse"))
            continue;
        struct bf_profile *profile = import_sample(cells[0], NULL, "");
        for (char **id = ids; *id; id++)
            if (!warns(profile, bf_warning_named(*id)))
                fail_msg("%s lacks %s", cells[0], *id);
        assert_int_equal(warns(profile, BF_WARNING_IMPORT_SEVERAL_REPORTS) ||
                             warns(profile, BF_WARNING_IMPORT_SEVERAL_TIMES),
                         g_strv_contains((const char **)ids, "import-several-reports"));
        bf_profile_free(profile);
    }
}

static void a_board_as_host_settles_the_userland_and_the_clock(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *file, *host, *given, *userland, *board;
        bool userland_assumed, clock_counted;
    } cases[] = {
        {"zsh-time.txt", "rockpro64@1800", "", "arm64", "rockpro64@1800", true, false},
        {"zsh-time.txt", "rockpro64@1800", "armhf", "armhf", "rockpro64@1800", false, false},
        {"zsh-time.txt", "cubieboard2@900", "", "armhf", "cubieboard2@900", false, false},
        /* 6,592,525,272 cycles in 1.82728 s */
        {"perf-default-en.txt", "cubieboard2", "", "armhf", "cubieboard2@3608", false, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct bf_profile *profile = import_sample(cases[i].file, cases[i].host, cases[i].given);
        assert_string_equal(bf_arch(profile->isa)->userland, cases[i].userland);
        assert_string_equal(profile->host.board, cases[i].board);
        assert_int_equal(warns(profile, BF_WARNING_IMPORT_USERLAND_ASSUMED), cases[i].userland_assumed);
        assert_int_equal(warns(profile, BF_WARNING_IMPORT_CLOCK_COUNTED), cases[i].clock_counted);
        bf_profile_free(profile);
    }
}

static struct bf_estimate estimate_of(const struct bf_profile *profile, const struct bf_catalog *catalog,
                                      GPtrArray *warnings)
{
    struct bf_error err;
    struct bf_target target;
    assert_int_equal(bf_catalog_resolve(catalog, "raspberry-pi-5", &target, &err), 0);
    struct bf_model *model = bf_model_new(profile, catalog, &err);
    struct bf_estimate estimate = bf_model_estimate(model, &target, BF_ISA_UNKNOWN);
    bf_warnings_extend(warnings, bf_model_warnings(model));
    bf_estimate_clear(&estimate);
    bf_model_free(model);
    return estimate;
}

static void doubts_about_the_host_widen_the_range(void **state G_GNUC_UNUSED)
{
    struct bf_error err;
    struct bf_catalog *catalog = bf_catalog_open(&err);
    struct bf_profile *profile = import_sample("perf-default-en.txt", NULL, "");
    g_autoptr(GPtrArray) warnings = bf_warnings_new();
    struct bf_estimate plain = estimate_of(profile, catalog, warnings);
    bf_warn(profile->warnings, BF_WARNING_CORES_SHARED);
    struct bf_estimate shared = estimate_of(profile, catalog, warnings);
    assert_true(shared.seconds_low < 0.7 * plain.seconds_low && shared.seconds_high == plain.seconds_high);
    bf_warn(profile->warnings, BF_WARNING_MACOS_COUNTS);
    assert_true(estimate_of(profile, catalog, warnings).seconds_high > plain.seconds_high);
    assert_int_equal(warnings->len, 0);
    g_strlcpy(profile->host.board, "a-board-of-someone-else", sizeof profile->host.board);
    estimate_of(profile, catalog, warnings);
    assert_non_null(bf_warnings_find(warnings, BF_WARNING_UNLISTED_HOST_BOARD));
    bf_profile_free(profile);
    bf_catalog_close(catalog);
}

int main(void)
{
    g_setenv("XDG_DATA_HOME", "/nonexistent", TRUE); /* without the user's own boards */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_sample_has_the_warnings_that_are_listed),
        cmocka_unit_test(doubts_about_the_host_widen_the_range),
        cmocka_unit_test(a_board_as_host_settles_the_userland_and_the_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
