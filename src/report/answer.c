/* The order of an answer's parts. A terminal leaves its last lines in view, so there the verdict follows the tables;
 * a document opens with it. */
#include "report/answer.h"

#include "diag/warnings.h"
#include "report/answer_data.h"
#include "report/answer_parts.h"
#include "report/charts.h"
#include "report/profile.h"

static GPtrArray *explained_among(const GPtrArray *fits)
{
    GPtrArray *explained = g_ptr_array_new();
    for (unsigned i = 0; i < fits->len; i++)
        if (((const struct bf_fit *)fits->pdata[i])->explanation)
            g_ptr_array_add(explained, fits->pdata[i]);
    return explained;
}

/* Whether the program spends its time waiting for its next piece of work, so that load says more than time does. */
static bool is_paced(const struct bf_answer *answer)
{
    const struct bf_estimate *fastest = &((const struct bf_fit *)answer->ranking->pdata[0])->estimate;
    return bf_known(fastest->rhythm.pacing.cycles) || fastest->outside_seconds > fastest->seconds / 2;
}

static void write_boards(const struct bf_answer *answer, const GPtrArray *shown, struct bf_page *page)
{
    if (answer->socs) {
        bf_report_socs(answer, page);
        return;
    }
    bf_report_times(answer, shown, page);
    bf_report_needs(answer, shown, page);
    bf_report_iterations(shown, page);
}

static void write_parts(const GPtrArray *explained, struct bf_page *page)
{
    for (unsigned i = 0; i < explained->len; i++) {
        bf_report_functions(explained->pdata[i], i == 0, page);
        bf_report_threads(explained->pdata[i], page);
    }
}

static void write_grounds(const struct bf_answer *answer, const GPtrArray *shown, struct bf_page *page)
{
    bf_report_idle(answer, shown, page);
    bf_report_evidence(answer, page);
    for (unsigned i = 0; i < answer->warnings->len; i++)
        bf_page_labelled(page, "warning: ", bf_warning_at(answer->warnings, i)->text);
    enum bf_warning_detail detail = answer->question.choice == BF_CHOICE_NAMED ? BF_WARNINGS_ALL : BF_WARNINGS_FEW;
    bf_report_board_warnings(shown, "warning: ", bf_report_gives_reasons(answer) ? BF_WARNINGS_BUT_REASONS : detail,
                             page);
}

static void write_terminal(const struct bf_answer *answer, const GPtrArray *shown, struct bf_page *page)
{
    g_autoptr(GPtrArray) explained = explained_among(shown);
    bf_report_profile_summary(answer->profile, page->out);
    bf_report_requirement(answer, page);
    write_boards(answer, shown, page);
    if (is_paced(answer) && !answer->socs)
        bf_report_load(shown, page);
    bf_report_causes(answer->question.show_all && answer->question.choice == BF_CHOICE_NAMED ? shown : explained, page);
    write_parts(explained, page);
    bf_report_gains(explained, page);
    bf_report_failure(answer->profile, "recorded", page);
    bf_report_choice(answer, shown, page);
    if (explained->len && !answer->profile->trace)
        bf_page_say(page, "For the time of each function and thread, record with --method trace.");
    if (shown->len < answer->count && !answer->socs)
        bf_page_say(page, "%u of %zu boards shown; --all lists the rest%s.", shown->len, answer->count,
                    explained->len ? "" : ", and --board ID says where the time goes");
    write_grounds(answer, shown, page);
}

static void chart_times(const struct bf_answer *answer, const GPtrArray *shown, GString *out)
{
    g_autoptr(GPtrArray) typical = g_ptr_array_new();
    for (unsigned i = 0; answer->socs && i < answer->socs->len; i++)
        g_ptr_array_add(typical, (void *)g_array_index(answer->socs, struct bf_soc_fit, i).typical);
    bf_chart_times(answer->socs ? typical : shown, &answer->question.requirement, answer->socs != NULL, out);
}

static void write_load(const struct bf_answer *answer, const GPtrArray *shown, const GPtrArray *explained,
                       struct bf_page *page)
{
    if (!bf_known(((const struct bf_fit *)answer->ranking->pdata[0])->estimate.rhythm.load.mean.board))
        return;
    bf_page_section(page, "Load over time");
    for (unsigned i = 0; page->style.format == BF_FORMAT_HTML && i < explained->len; i++) {
        g_autofree char *spec = bf_report_spec(explained->pdata[i]);
        bf_page_caption(page, "On %s", spec);
        bf_chart_load(explained->pdata[i], page->out);
    }
    bf_report_load(is_paced(answer) ? shown : explained, page);
}

static void write_document(const struct bf_answer *answer, const GPtrArray *shown, struct bf_page *page)
{
    bool html = page->style.format == BF_FORMAT_HTML;
    g_autoptr(GPtrArray) explained = explained_among(shown);
    g_autofree char *command = bf_report_command(answer->profile);
    g_autofree char *title = g_strconcat("ARM boards for ", command, NULL);
    bf_page_open(page, title);
    bf_report_failure(answer->profile, "recorded", page);
    bf_report_choice(answer, shown, page);
    bf_report_requirement(answer, page);

    bf_page_section(page, answer->socs ? "SoCs" : "Boards");
    if (html)
        chart_times(answer, shown, page->out);
    write_boards(answer, shown, page);
    if (shown->len < answer->count && !answer->socs)
        bf_page_say(page, "%u of %zu boards are shown.", shown->len, answer->count);

    if (explained->len) {
        bf_page_section(page, "Where the time goes");
        if (html)
            bf_chart_causes(shown, page->out);
        bf_report_causes(html ? explained : shown, page);
    }
    bf_page_section(page, "The program and its instruction mix");
    bf_report_profile_section(answer->profile, page);
    write_load(answer, shown, explained, page);
    if (explained->len && ((const struct bf_fit *)explained->pdata[0])->explanation->functions) {
        bf_page_section(page, "Hot functions");
        write_parts(explained, page);
    }
    if (explained->len) {
        bf_page_section(page, "What would help");
        bf_report_gains(explained, page);
    }
    bf_page_section(page, "Evidence and assumptions");
    write_grounds(answer, shown, page);
    bf_report_assumptions(answer, page);
    bf_page_close(page);
}

void bf_report_answer(const struct bf_answer *answer, const struct bf_style *style, GString *out)
{
    g_autoptr(GPtrArray) shown = bf_answer_shown(answer);
    struct bf_page page = {.style = *style, .out = out};
    if (style->format == BF_FORMAT_JSON)
        bf_report_answer_json(answer, out);
    else if (style->format == BF_FORMAT_CSV)
        bf_report_answer_csv(answer, out);
    else if (bf_page_is_document(&page))
        write_document(answer, shown, &page);
    else
        write_terminal(answer, shown, &page);
}
