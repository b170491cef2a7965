#include "sizing/answer.h"

#include "util/warnings.h"

static int ascending(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Boards with one userland can differ, as where one has no divide instruction. */
static double median_required_mips(const struct bf_answer *answer, enum bf_isa userland)
{
    g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(double));
    for (const struct bf_fit *fit = answer->fits; fit < answer->fits + answer->count; fit++)
        if (fit->estimate.userland == userland && bf_known(fit->required_mips))
            g_array_append_val(figures, fit->required_mips);
    g_array_sort(figures, ascending);
    return figures->len ? g_array_index(figures, double, figures->len / 2) : BF_UNKNOWN;
}

static void summarize(struct bf_answer *answer)
{
    for (const struct bf_fit *fit = answer->fits; fit < answer->fits + answer->count; fit++) {
        answer->verdict_counts[fit->verdict]++;
        if (fit->verdict == BF_VERDICT_FITS &&
            (!answer->slowest_fit || fit->estimate.seconds > answer->slowest_fit->estimate.seconds))
            answer->slowest_fit = fit;
    }
    for (int userland = 0; userland < BF_ISA_COUNT; userland++)
        answer->required_mips[userland] = median_required_mips(answer, userland);
}

static GPtrArray *common_warnings(const struct bf_answer *answer)
{
    GPtrArray *warnings = bf_warnings_new();
    if (answer->profile->partial)
        bf_warn(warnings, "the profile is partial, so these times cover only part of the job; record a whole run");
    bf_warnings_extend(warnings, answer->profile->warnings);
    bf_warnings_extend(warnings, bf_model_warnings(answer->model));
    if (answer->slowest_fit && !bf_known(answer->profile->figures[BF_FIGURE_PEAK_RSS_BYTES]))
        bf_warn(warnings, "peak memory is unknown, so the verdicts say nothing of RAM; 'boardfit record' measures it");
    return warnings;
}

struct bf_answer *bf_answer_new(const struct bf_profile *profile, const struct bf_catalog *catalog,
                                const struct bf_question *question, struct bf_error *err)
{
    struct bf_model *model = bf_model_new(profile, catalog, err);
    if (!model)
        return NULL;
    bool named = question->target_count > 0;
    struct bf_answer *answer = g_new(struct bf_answer, 1);
    *answer = (struct bf_answer){.profile = profile,
                                 .requirement = question->requirement,
                                 .boards_named = named,
                                 .count = named ? question->target_count : bf_catalog_count(catalog),
                                 .model = model};
    answer->fits = g_new(struct bf_fit, answer->count);
    for (size_t i = 0; i < answer->count; i++) {
        struct bf_target target = named ? question->targets[i] : bf_target_of_board(bf_catalog_board(catalog, i));
        answer->fits[i] =
            bf_fit_judge(bf_model_estimate(model, &target, question->userland), profile, &question->requirement);
    }
    summarize(answer);
    answer->evidence = bf_model_evidence(model);
    answer->warnings = common_warnings(answer);
    return answer;
}

void bf_answer_free(struct bf_answer *answer)
{
    if (!answer)
        return;
    for (size_t i = 0; i < answer->count; i++)
        bf_estimate_clear(&answer->fits[i].estimate);
    g_free(answer->fits);
    g_ptr_array_unref(answer->warnings);
    bf_model_free(answer->model);
    g_free(answer);
}
