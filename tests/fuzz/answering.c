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

static void check_estimate(const struct bf_estimate *estimate)
{
    if (estimate->cannot_run)
        return;
    g_assert_cmpfloat(estimate->seconds_low, >=, 0);
    g_assert_cmpfloat(estimate->seconds_low, <=, estimate->seconds * (1 + 1e-9));
    g_assert_cmpfloat(estimate->seconds, <=, estimate->seconds_high * (1 + 1e-9));
    g_assert(isfinite(estimate->seconds_high));
}

void fuzz_answer(const struct bf_profile *profile, const struct bf_catalog *catalog, struct bf_target target)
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
    for (int format = 0; format < BF_FORMAT_COUNT; format++) {
        g_autoptr(GString) out = g_string_new(NULL);
        bf_report_answer(answer, &(struct bf_style){.format = format}, out);
        g_assert(g_utf8_validate(out->str, out->len, NULL));
    }
    bf_answer_free(answer);
}

void fuzz_answer_on_two_boards(const struct bf_profile *profile)
{
    static const char *const specs[] = {"cubieboard2", "rockpro64"};
    static struct bf_catalog *catalog;
    if (!catalog)
        catalog = fuzz_catalog();
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        struct bf_target target;
        struct bf_error err;
        if (bf_catalog_resolve(catalog, specs[i], &target, &err) != 0)
            g_error("%s", err.message);
        fuzz_answer(profile, catalog, target);
    }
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
