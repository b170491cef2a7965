#include "diag/warnings.h"
#include "report/answer_parts.h"
#include "report/text.h"

enum { BOARDS_LISTED = 3, WARNINGS_SHOWN = 4 };

static bool has_warning(const struct bf_fit *fit, const struct bf_warning *warning)
{
    return g_ptr_array_find_with_equal_func(fit->estimate.warnings, warning, bf_warning_equal, NULL);
}

static void write_warning(const GPtrArray *fits, const char *label, const struct bf_warning *warning,
                          struct bf_page *page)
{
    g_autoptr(GString) boards = g_string_new(NULL);
    unsigned count = 0, listed = bf_page_is_document(page) ? fits->len : BOARDS_LISTED;
    for (unsigned i = 0; i < fits->len; i++) {
        const struct bf_fit *fit = fits->pdata[i];
        if (has_warning(fit, warning) && count++ < listed)
            bf_text_list_add(boards, bf_report_spec(fit), "");
    }
    if (count > BOARDS_LISTED && count == fits->len)
        g_string_assign(boards, "every board shown");
    else if (count > listed)
        g_string_append_printf(boards, " and %u more", count - listed);
    g_string_append_printf(boards, ": %s", warning->text);
    bf_page_labelled(page, label, boards->str);
}

static gboolean says(gconstpointer warning, gconstpointer text)
{
    return g_str_equal(((const struct bf_warning *)warning)->text, text);
}

static void collect(GPtrArray *distinct, const GPtrArray *fits, bool ruled_out)
{
    for (unsigned i = 0; i < fits->len; i++) {
        const struct bf_fit *fit = fits->pdata[i];
        if (ruled_out == bf_fit_is_ruled_out(fit))
            bf_warnings_extend(distinct, fit->estimate.warnings);
    }
}

void bf_report_board_warnings(const GPtrArray *fits, const char *label, enum bf_warning_detail detail,
                              struct bf_page *page)
{
    g_autoptr(GPtrArray) distinct = bf_warnings_new();
    /* The reasons why boards are ruled out come first, so that they are the last to be cut. */
    collect(distinct, fits, true);
    collect(distinct, fits, false);
    unsigned index;
    for (unsigned i = 0; detail == BF_WARNINGS_BUT_REASONS && i < fits->len; i++) {
        const char *reason = ((const struct bf_fit *)fits->pdata[i])->reason;
        if (reason && g_ptr_array_find_with_equal_func(distinct, reason, says, &index))
            g_ptr_array_remove_index(distinct, index);
    }
    bool all = detail != BF_WARNINGS_FEW || bf_page_is_document(page) || distinct->len <= WARNINGS_SHOWN + 1;
    unsigned shown = all ? distinct->len : WARNINGS_SHOWN;
    for (unsigned i = 0; i < shown; i++)
        write_warning(fits, label, distinct->pdata[i], page);
    if (shown < distinct->len)
        bf_page_say(page, "%u more warnings concern single boards; name a board with --board to see its own.",
                    distinct->len - shown);
}
