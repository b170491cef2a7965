#include "report/comparison.h"

#include "diag/warnings.h"
#include "report/answer_parts.h"
#include "report/profile.h"
#include "report/text.h"

enum { FUNCTIONS_SHOWN = 10, ALL_FUNCTIONS = 200, NAME_COLUMNS = 60 };
/* A function whose change is below this share of the time is not worth a row. */
#define NOTABLE_SHARE 0.001

static char *change_text(double ratio)
{
    g_autofree char *percent = bf_text_share(fabs(ratio - 1));
    return g_strconcat(fabs(ratio - 1) >= 0.0005 ? (ratio > 1 ? "+" : "-") : "", percent, NULL);
}

static const struct bf_board_change *board_of(const struct bf_comparison *comparison, const struct bf_fit *new_fit)
{
    return &comparison->boards[new_fit - comparison->answers[BF_SIDE_NEW]->fits];
}

static void write_headline(const struct bf_comparison *comparison, struct bf_page *page)
{
    double least = BF_UNKNOWN, most = BF_UNKNOWN;
    unsigned gained = 0, lost = 0;
    const struct bf_answer *answer = comparison->answers[BF_SIDE_NEW];
    for (const struct bf_board_change *board = comparison->boards; board < comparison->boards + answer->count;
         board++) {
        least = fmin(least, board->ratio);
        most = fmax(most, board->ratio);
        bool fitted = board->fits[BF_SIDE_OLD]->verdict == BF_VERDICT_FITS;
        bool fits = board->fits[BF_SIDE_NEW]->verdict == BF_VERDICT_FITS;
        gained += fits && !fitted;
        lost += fitted && !fits;
    }
    for (int side = 0; side < BF_SIDE_COUNT; side++)
        bf_report_failure(comparison->answers[side]->profile, bf_side_names[side], page);
    g_autofree char *from = change_text(least), *to = change_text(most);
    enum bf_colour colour = least > 1.01 ? BF_COLOUR_RED : most < 0.99 ? BF_COLOUR_GREEN : BF_COLOUR_NONE;
    if (!bf_known(least))
        bf_page_verdict(page, BF_COLOUR_RED, "No board runs both, so there are no times to compare.");
    else if (g_str_equal(from, to))
        bf_page_verdict(page, colour, "From old to new, the time changes by %s.", from);
    else
        bf_page_verdict(page, colour, "From old to new, the time changes by %s to %s, depending on the board.", from,
                        to);
    if (gained || lost)
        bf_page_verdict(page, lost ? BF_COLOUR_RED : BF_COLOUR_GREEN,
                        "Boards that fit only the new: %u. Boards that fit only the old: %u.", gained, lost);
}

static void write_boards(const struct bf_comparison *comparison, const GPtrArray *shown, struct bf_page *page)
{
    const struct bf_answer *new = comparison->answers[BF_SIDE_NEW];
    bool verdicts = new->verdict_counts[BF_VERDICT_NONE] < new->count ||
                    comparison->answers[BF_SIDE_OLD]->verdict_counts[BF_VERDICT_NONE] < new->count;
    struct bf_table *table = bf_table_new();
    bf_table_column(table, new->socs ? "SoC" : "board", BF_ALIGN_LEFT);
    bf_table_column(table, "old (range)", BF_ALIGN_LEFT);
    bf_table_column(table, "new (range)", BF_ALIGN_LEFT);
    bf_table_column(table, "change", BF_ALIGN_RIGHT);
    for (int side = 0; verdicts && side < BF_SIDE_COUNT; side++)
        bf_table_column(table, side == BF_SIDE_OLD ? "old verdict" : "new verdict", BF_ALIGN_LEFT);
    for (unsigned i = 0; i < (new->socs ? new->socs->len : shown->len); i++) {
        const struct bf_fit *fit = new->socs ? g_array_index(new->socs, struct bf_soc_fit, i).typical : shown->pdata[i];
        const struct bf_board_change *board = board_of(comparison, fit);
        bf_table_take(table, new->socs ? g_strdup(fit->estimate.target.board->soc) : bf_report_spec(fit));
        for (int side = 0; side < BF_SIDE_COUNT; side++)
            bf_table_take(table, bf_report_span(board->fits[side]));
        bf_table_take(table, change_text(board->ratio));
        for (int side = 0; verdicts && side < BF_SIDE_COUNT; side++) {
            bf_table_text(table, board->fits[side]->reason ? bf_verdict_names[board->fits[side]->verdict] : "");
            bf_table_colour_last(table, bf_verdict_colours[board->fits[side]->verdict]);
        }
    }
    bf_page_table(page, table);
    if (new->question.requirement.scope == BF_SCOPE_ITERATION)
        bf_page_legend(page, "The times are those of the worst iteration.");
}

static void write_functions(const struct bf_board_change *board, struct bf_page *page)
{
    g_autofree char *spec = bf_report_spec(board->fits[BF_SIDE_NEW]);
    bf_page_caption(page, "User time by function on %s, the largest change first", spec);
    struct bf_table *table = bf_table_new();
    bf_table_column(table, "old", BF_ALIGN_RIGHT);
    bf_table_column(table, "new", BF_ALIGN_RIGHT);
    bf_table_column(table, "change", BF_ALIGN_RIGHT);
    bf_table_column(table, "function", BF_ALIGN_PROSE);
    for (unsigned i = 0; i < MIN(board->functions->len, page->style.all ? ALL_FUNCTIONS : FUNCTIONS_SHOWN); i++) {
        const struct bf_function_change *function = &g_array_index(board->functions, struct bf_function_change, i);
        double old = function->seconds[BF_SIDE_OLD], new = function->seconds[BF_SIDE_NEW];
        if (i > 0 && fabs(new - old) < NOTABLE_SHARE * board->fits[BF_SIDE_OLD]->estimate.user_seconds)
            break;
        bf_table_take(table, old > 0 ? bf_text_seconds(old) : g_strdup(""));
        bf_table_take(table, new > 0 ? bf_text_seconds(new) : g_strdup(""));
        bf_table_take(table, old == 0 ? g_strdup("added") : new == 0 ? g_strdup("gone") : change_text(new / old));
        char *name = g_strdup(function->name);
        bf_table_take(table, bf_page_is_document(page) ? name : bf_text_shortened(name, NAME_COLUMNS));
    }
    bf_page_table(page, table);
}

static void write_programs(const struct bf_comparison *comparison, struct bf_page *page)
{
    for (int side = 0; side < BF_SIDE_COUNT; side++) {
        const struct bf_profile *profile = comparison->answers[side]->profile;
        g_autofree char *heading = bf_report_heading(profile), *totals = bf_report_totals(profile);
        g_autofree char *text = g_strjoin(" ", heading, totals, NULL);
        bf_page_labelled(page, side == BF_SIDE_OLD ? "old: " : "new: ", text);
    }
}

static void write_grounds(const struct bf_comparison *comparison, const GPtrArray *shown, struct bf_page *page)
{
    const struct bf_evidence *old = &comparison->answers[BF_SIDE_OLD]->evidence;
    const struct bf_answer *new = comparison->answers[BF_SIDE_NEW];
    if (g_str_equal(old->id, new->evidence.id))
        bf_report_evidence(new, page);
    else
        bf_page_say(page,
                    "The old estimate rests on %s, and the new on %s, so a change may come from that alone; record "
                    "both in the same way.",
                    old->description, new->evidence.description);
    for (int side = 0; side < BF_SIDE_COUNT; side++) {
        const char *label = side == BF_SIDE_OLD ? "warning: old: " : "warning: new: ";
        const GPtrArray *warnings = comparison->answers[side]->warnings;
        for (unsigned i = 0; i < warnings->len; i++)
            bf_page_labelled(page, label, bf_warning_at(warnings, i)->text);
    }
    bf_report_board_warnings(
        shown, "warning: new: ", new->question.choice == BF_CHOICE_NAMED ? BF_WARNINGS_ALL : BF_WARNINGS_FEW, page);
}

static void write_page(const struct bf_comparison *comparison, struct bf_page *page)
{
    const struct bf_answer *new = comparison->answers[BF_SIDE_NEW];
    g_autoptr(GPtrArray) shown = bf_answer_shown(new);
    bf_page_open(page, "Old and new on ARM boards");
    if (bf_page_is_document(page))
        write_headline(comparison, page);
    write_programs(comparison, page);
    bf_report_requirement(new, page);
    bf_page_section(page, "Board by board");
    write_boards(comparison, shown, page);
    bool section = false;
    for (const struct bf_board_change *board = comparison->boards; board < comparison->boards + new->count; board++) {
        if (!board->functions)
            continue;
        if (!section)
            bf_page_section(page, "Function by function");
        section = true;
        write_functions(board, page);
    }
    if (!bf_page_is_document(page))
        write_headline(comparison, page);
    if (shown->len < new->count && !new->socs)
        bf_page_say(page, "%u of %zu boards shown; --all lists the rest.", shown->len, new->count);
    bf_page_section(page, "Evidence and assumptions");
    write_grounds(comparison, shown, page);
    if (bf_page_is_document(page))
        bf_report_assumptions(new, page);
    bf_page_close(page);
}

void bf_report_comparison(const struct bf_comparison *comparison, const struct bf_style *style, GString *out)
{
    if (style->format == BF_FORMAT_JSON)
        bf_report_comparison_json(comparison, out);
    else if (style->format == BF_FORMAT_CSV)
        bf_report_comparison_csv(comparison, out);
    else
        write_page(comparison, &(struct bf_page){.style = *style, .out = out});
}
