#include "sizing/answer.h"

#include "diag/warnings.h"
#include "sizing/capacity.h"
#include "sizing/extensions.h"
#include "sizing/ram.h"

/* What-ifs take several estimates for each board, so without --explain they are made for only this many. */
enum { MOST_BOARDS_EXPLAINED = 4, MOST_BOARDS_FILLED = 16 };

/* On a board so fast that work takes no time, only the program's waiting is left. So the scope is the same whichever
 * boards are asked about. */
static enum bf_scope scope_of_program(const struct bf_answer *answer)
{
    const double speed = 1000;
    struct bf_target instant = answer->question.targets[0];
    instant.mhz *= speed;
    struct bf_estimate estimate =
        bf_model_estimate_variant(answer->model, &instant, BF_ISA_UNKNOWN, (struct bf_variant){.memory_speed = speed});
    enum bf_scope scope = bf_scope_of(&answer->question.requirement, &estimate);
    bf_estimate_clear(&estimate);
    return scope;
}

static void judge_all(struct bf_answer *answer)
{
    struct bf_requirement *requirement = &answer->question.requirement;
    requirement->scope = scope_of_program(answer);
    g_autofree struct bf_estimate *estimates = g_new(struct bf_estimate, answer->count);
    struct bf_variant variant = {.instances = requirement->instances};
    for (size_t i = 0; i < answer->count; i++)
        estimates[i] =
            bf_model_estimate_variant(answer->model, &answer->question.targets[i], answer->question.userland, variant);
    struct bf_extensions *extensions = bf_extensions_new(answer->profile);
    for (size_t i = 0; i < answer->count; i++) {
        char *obstacle = bf_extensions_check(extensions, &estimates[i]);
        answer->fits[i] = bf_fit_judge(estimates[i], obstacle, answer->profile, requirement);
        answer->verdict_counts[answer->fits[i].verdict]++;
    }
    bf_extensions_free(extensions);
}

/* A program that paces itself takes as long on any board, so its work sets boards apart. */
static double slowness(const struct bf_fit *fit)
{
    return bf_known_or(fit->span.seconds - fit->span.idle_seconds, INFINITY);
}

static int fastest_first(const void *left, const void *right)
{
    double a = slowness(*(const struct bf_fit *const *)left), b = slowness(*(const struct bf_fit *const *)right);
    return (a > b) - (a < b);
}

static double price_usd(const struct bf_fit *fit)
{
    return fit ? fit->estimate.target.board->price_usd : INFINITY;
}

static void rank(struct bf_answer *answer)
{
    for (size_t i = 0; i < answer->count; i++)
        g_ptr_array_add(answer->ranking, &answer->fits[i]);
    g_ptr_array_sort(answer->ranking, fastest_first);
    for (unsigned i = 0; i < answer->count; i++) {
        struct bf_fit *fit = answer->ranking->pdata[i];
        fit->rank = fit->estimate.cannot_run ? BF_UNKNOWN : i + 1;
        if (fit->verdict != BF_VERDICT_FITS)
            continue;
        answer->slowest_fit = fit;
        if (price_usd(fit) < price_usd(answer->cheapest_fit))
            answer->cheapest_fit = fit;
    }
}

static int faster_soc_first(const void *left, const void *right)
{
    return fastest_first(&((const struct bf_soc_fit *)left)->typical, &((const struct bf_soc_fit *)right)->typical);
}

static GArray *group_by_soc(const GPtrArray *ranking)
{
    GArray *socs = g_array_new(FALSE, FALSE, sizeof(struct bf_soc_fit));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned first = 0; first < ranking->len; first++) {
        const char *id = ((const struct bf_fit *)ranking->pdata[first])->estimate.target.board->soc;
        if (!g_hash_table_add(seen, (char *)id))
            continue;
        g_autoptr(GPtrArray) boards = g_ptr_array_new();
        struct bf_soc_fit soc = {0};
        for (unsigned i = first; i < ranking->len; i++) {
            struct bf_fit *fit = ranking->pdata[i];
            if (!g_str_equal(fit->estimate.target.board->soc, id))
                continue;
            g_ptr_array_add(boards, fit);
            soc.boards_that_fit += fit->verdict == BF_VERDICT_FITS;
        }
        soc.boards = boards->len;
        soc.fastest = boards->pdata[0];
        soc.typical = boards->pdata[boards->len / 2];
        soc.slowest = boards->pdata[boards->len - 1];
        g_array_append_val(socs, soc);
    }
    g_array_sort(socs, faster_soc_first);
    return socs;
}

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

static void fill_board(const struct bf_answer *answer, struct bf_fit *fit)
{
    const struct bf_requirement *requirement = &answer->question.requirement;
    fit->max_instances = bf_max_instances(answer->model, answer->profile, fit, requirement);
    double needed_bytes = fit->max_instances * answer->profile->figures[BF_FIGURE_PEAK_RSS_BYTES];
    fit->max_instances_ram_bytes = bf_ram_option(fit->estimate.target.board, needed_bytes, requirement->min_ram_bytes);
}

static void shortlist(struct bf_answer *answer)
{
    const struct bf_question *question = &answer->question;
    size_t shown = 0;
    for (struct bf_fit *fit = answer->fits; fit < answer->fits + answer->count; fit++) {
        fit->shown = question->show_all || question->choice != BF_CHOICE_ALL || fit->estimate.target.board->featured ||
                     fit == answer->slowest_fit || fit == answer->cheapest_fit;
        shown += fit->shown;
    }
    if (!question->explain && (shown > MOST_BOARDS_FILLED || question->by_soc))
        return;
    for (struct bf_fit *fit = answer->fits; fit < answer->fits + answer->count; fit++)
        if (fit->shown)
            fill_board(answer, fit);
}

void bf_answer_explain(struct bf_answer *answer, size_t index)
{
    struct bf_fit *fit = &answer->fits[index];
    if (!fit->explanation && !fit->estimate.cannot_run)
        fit->explanation = bf_explanation_new(answer->model, answer->profile, fit, &answer->question.requirement);
}

static void explain(struct bf_answer *answer)
{
    const struct bf_question *question = &answer->question;
    if (question->choice == BF_CHOICE_NAMED && (question->explain || answer->count <= MOST_BOARDS_EXPLAINED)) {
        for (size_t i = 0; i < answer->count; i++)
            bf_answer_explain(answer, i);
    } else if (question->explain || question->explain_one) {
        g_autoptr(GPtrArray) shown = bf_answer_shown(answer);
        const struct bf_fit *chosen = answer->slowest_fit;
        for (unsigned i = 0; !chosen && i < shown->len; i++)
            if (!((const struct bf_fit *)shown->pdata[i])->estimate.cannot_run)
                chosen = shown->pdata[i];
        if (chosen)
            bf_answer_explain(answer, chosen - answer->fits);
    }
}

/* Only --duration leaves a recording with no exit status. */
static bool was_stopped_on_purpose(const struct bf_profile *profile)
{
    return !(profile->methods & 1U << BF_METHOD_IMPORT) && !bf_known(profile->figures[BF_FIGURE_EXIT_STATUS]);
}

static GPtrArray *common_warnings(const struct bf_answer *answer)
{
    GPtrArray *warnings = bf_warnings_new();
    if (answer->profile->partial)
        bf_warn_sentence(warnings, "the profile is partial, so these times cover only %s",
                         was_stopped_on_purpose(answer->profile) ? "the part that was recorded"
                                                                 : "part of the job; record a whole run");
    bf_warnings_extend(warnings, answer->profile->warnings);
    bf_warnings_extend(warnings, bf_model_warnings(answer->model));
    if (answer->slowest_fit && !bf_known(answer->profile->figures[BF_FIGURE_PEAK_RSS_BYTES]))
        bf_warn_sentence(warnings,
                         "peak memory is unknown, so the verdicts say nothing of RAM; 'boardfit record' measures it");
    return warnings;
}

struct bf_answer *bf_answer_new(const struct bf_profile *profile, const struct bf_catalog *catalog,
                                const struct bf_question *question, struct bf_error *err)
{
    struct bf_model *model = bf_model_new(profile, catalog, err);
    if (!model)
        return NULL;
    for (size_t i = 0; i < question->measurement_count; i++)
        bf_model_measure(model, &question->measurements[i]);
    struct bf_answer *answer = g_new(struct bf_answer, 1);
    *answer = (struct bf_answer){.profile = profile,
                                 .question = *question,
                                 .fits = g_new(struct bf_fit, question->target_count),
                                 .count = question->target_count,
                                 .ranking = g_ptr_array_new(),
                                 .model = model};
    judge_all(answer);
    rank(answer);
    answer->socs = question->by_soc ? group_by_soc(answer->ranking) : NULL;
    for (int userland = 0; userland < BF_ISA_COUNT; userland++)
        answer->required_mips[userland] = median_required_mips(answer, userland);
    /* Before the what-ifs, whose doubts are not the answer's. */
    answer->evidence = bf_model_evidence(model);
    answer->warnings = common_warnings(answer);
    shortlist(answer);
    explain(answer);
    return answer;
}

void bf_answer_free(struct bf_answer *answer)
{
    if (!answer)
        return;
    for (size_t i = 0; i < answer->count; i++) {
        bf_explanation_free(answer->fits[i].explanation);
        bf_fit_clear(&answer->fits[i]);
    }
    g_free(answer->fits);
    g_ptr_array_unref(answer->ranking);
    g_clear_pointer(&answer->socs, g_array_unref);
    g_ptr_array_unref(answer->warnings);
    bf_model_free(answer->model);
    g_free(answer);
}

GPtrArray *bf_answer_shown(const struct bf_answer *answer)
{
    GPtrArray *shown = g_ptr_array_new();
    for (unsigned i = 0; i < answer->count; i++) {
        struct bf_fit *fit = answer->question.choice == BF_CHOICE_NAMED ? &answer->fits[i] : answer->ranking->pdata[i];
        if (fit->shown)
            g_ptr_array_add(shown, fit);
    }
    return shown;
}
