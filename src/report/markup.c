#include "report/markup.h"

#include "report/text.h"

#include <stdbool.h>

void bf_markup_html(GString *out, const char *text)
{
    g_autofree char *printable = bf_text_printable(text);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append(out, escaped);
}

/* Punctuation is escaped only where it could act, so that the source stays readable. */
static bool could_act(const char *text, const char *at)
{
    if (strchr("\\`*[]|~#$", *at))
        return true;
    if (*at == '_')
        return at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    /* Links that need no brackets. */
    if (g_str_has_prefix(at, "://") || (*at == '.' && at - text >= 3 && g_ascii_strncasecmp(at - 3, "www", 3) == 0))
        return true;
    /* The marks of lists and rules. */
    if (strchr("-+=", *at))
        return at == text && !g_ascii_isdigit(at[1]);
    return strchr(".)", *at) && at > text && at == text + strspn(text, G_CSET_DIGITS) && !g_ascii_isdigit(at[1]);
}

void bf_markup_markdown(GString *out, const char *text)
{
    g_autofree char *printable = g_strchug(bf_text_printable(text));
    for (const char *at = printable; *at; at++) {
        if (strchr("<>&", *at))
            g_string_append(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else
            g_string_append_printf(out, "%s%c", could_act(printable, at) ? "\\" : "", *at);
    }
}
