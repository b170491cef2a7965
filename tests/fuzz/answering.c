#include "answering.h"

#include "report/report.h"

struct bf_catalog *fuzz_catalog(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    struct bf_error err;
    struct bf_catalog *catalog = bf_catalog_open_reference(&err);
    if (!catalog)
        g_error("%s", err.message);
    return catalog;
}

GRand *fuzz_lots(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    return g_rand_new_with_seed(g_bytes_hash(bytes));
}

bool fuzz_one_in(GRand *lots, int count)
{
    return g_rand_int_range(lots, 0, count) == 0;
}

static void check_estimate(const struct bf_estimate *estimate)
{
    if (estimate->cannot_run)
        return;
    g_assert_cmpfloat(estimate->seconds_low, >=, 0);
    g_assert_cmpfloat(estimate->seconds_low, <=, estimate->seconds * (1 + 1e-9));
    g_assert_cmpfloat(estimate->seconds, <=, estimate->seconds_high * (1 + 1e-9));
    g_assert(isfinite(estimate->seconds_high));
}

void fuzz_answer(const struct bf_profile *profile, const struct bf_catalog *catalog, struct bf_target target,
                 GRand *lots)
{
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof target);
    g_autoptr(GArray) measurements = g_array_new(FALSE, FALSE, sizeof(struct bf_measurement));
    const struct bf_question question = {
        .catalog = (struct bf_catalog *)catalog,
        .targets = g_array_append_val(targets, target),
        .measurements = measurements,
        .choice = BF_CHOICE_NAMED,
        .requirement = {.demand = BF_DEMAND_DEADLINE, .deadline_seconds = 1, .items = BF_UNKNOWN, .instances = 1}};
    struct bf_error err = {""};
    struct bf_answer *answer = bf_answer_new(profile, &question, &err);
    g_assert(answer || *err.message);
    if (!answer)
        return;
    check_estimate(&answer->fits[0].estimate);
    g_autoptr(GString) out = g_string_new(NULL);
    const struct bf_style style = {.format = g_rand_int_range(lots, 0, BF_FORMAT_COUNT), .show_arguments = true};
    bf_report_answer(answer, &style, out);
    g_assert(g_utf8_validate(out->str, out->len, NULL));
    bf_answer_free(answer);
}

void fuzz_answer_on_a_board(const struct bf_profile *profile, GRand *lots)
{
    static struct bf_catalog *catalog;
    if (!catalog)
        catalog = fuzz_catalog();
    struct bf_target target;
    struct bf_error err;
    if (bf_catalog_resolve(catalog, g_rand_boolean(lots) ? "cubieboard2" : "rockpro64", &target, &err) != 0)
        g_error("%s", err.message);
    fuzz_answer(profile, catalog, target, lots);
}

const struct bf_profile *fuzz_plain_profile(void)
{
    static struct bf_profile *profile;
    if (!profile) {
        profile = bf_profile_new(NULL);
        profile->methods = 1U << BF_METHOD_COUNTERS;
        profile->isa = BF_ISA_X86_64;
        profile->figures[BF_FIGURE_INSTRUCTIONS] = 5e9;
        profile->figures[BF_FIGURE_CYCLES] = 3e9;
        profile->figures[BF_FIGURE_CPU_SECONDS] = 1;
    }
    return profile;
}
