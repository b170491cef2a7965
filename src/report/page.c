#include "report/page.h"

#include "report/markup.h"
#include "report/stylesheet.h"
#include "report/text.h"

#define FORMATTED(format)                                                                                              \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    g_autofree char *text = g_strdup_vprintf(format, arguments);                                                       \
    va_end(arguments)

/* What surrounds a kind of paragraph. */
struct kind {
    const char *tag, *class;
    const char *before, *after; /* in Markdown */
};

bool bf_page_is_document(const struct bf_page *page)
{
    return page->style.format == BF_FORMAT_MARKDOWN || page->style.format == BF_FORMAT_HTML;
}

static void write_paragraph(struct bf_page *page, struct kind kind, const char *label, const char *text)
{
    GString *out = page->out;
    g_autofree char *whole = g_strconcat(label, text, NULL);
    if (page->style.format == BF_FORMAT_HTML) {
        g_string_append_printf(out, kind.class ? "<%s class=\"%s\">" : "<%s>", kind.tag, kind.class);
        bf_markup_html(out, whole);
        g_string_append_printf(out, "</%s>\n", kind.tag);
    } else if (page->style.format == BF_FORMAT_MARKDOWN) {
        g_string_append_printf(out, "%s%s", out->len ? "\n" : "", kind.before ? kind.before : "");
        bf_markup_markdown(out, g_strchomp(whole));
        g_string_append_printf(out, "%s\n", kind.after ? kind.after : "");
    } else {
        g_string_append(out, page->after_table ? "\n" : "");
        bf_text_paragraph(out, label, text);
    }
    page->after_table = false;
}

void bf_page_open(struct bf_page *page, const char *title)
{
    if (page->style.format == BF_FORMAT_HTML) {
        /* The policy is a second guard: nothing can run or be fetched, whatever the page holds. */
        g_string_append(page->out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                                   "<meta http-equiv=\"Content-Security-Policy\" "
                                   "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
        write_paragraph(page, (struct kind){.tag = "title"}, "", title);
        g_string_append_printf(page->out, "<style>\n%s</style>\n</head>\n<body>\n<main>\n", bf_stylesheet);
    }
    if (bf_page_is_document(page))
        write_paragraph(page, (struct kind){.tag = "h1", .before = "# "}, "", title);
}

void bf_page_close(struct bf_page *page)
{
    if (bf_page_is_document(page))
        bf_page_legend(page, "Made by boardfit " BOARDFIT_VERSION ". These are estimates, not measurements.");
    if (page->style.format == BF_FORMAT_HTML)
        g_string_append(page->out, "</main>\n</body>\n</html>\n");
}

void bf_page_section(struct bf_page *page, const char *title)
{
    if (bf_page_is_document(page))
        write_paragraph(page, (struct kind){.tag = "h2", .before = "## "}, "", title);
}

/* On a terminal, a table follows its caption with no gap. */
static bool ends_with_caption(const GString *out)
{
    return g_str_has_suffix(out->str, ":\n");
}

void bf_page_caption(struct bf_page *page, const char *format, ...)
{
    FORMATTED(format);
    g_autofree char *caption = g_strconcat(text, bf_page_is_document(page) ? "" : ":", NULL);
    page->after_table = true;
    write_paragraph(page, (struct kind){.tag = "h3", .before = "### "}, "", caption);
}

void bf_page_say(struct bf_page *page, const char *format, ...)
{
    FORMATTED(format);
    write_paragraph(page, (struct kind){.tag = "p"}, "", text);
}

void bf_page_verdict(struct bf_page *page, enum bf_colour colour, const char *format, ...)
{
    FORMATTED(format);
    g_autofree char *class = g_strconcat("verdict ", bf_colour_names[colour], NULL);
    write_paragraph(page, (struct kind){"p", class, "**", "**"}, "", text);
}

void bf_page_labelled(struct bf_page *page, const char *label, const char *text)
{
    write_paragraph(page, (struct kind){.tag = "p", .class = "labelled"}, label, text);
}

void bf_page_legend(struct bf_page *page, const char *text)
{
    bool after_table = page->after_table;
    page->after_table = false;
    write_paragraph(page, (struct kind){.tag = "p", .class = "legend"}, "", text);
    page->after_table = after_table;
}

void bf_page_table(struct bf_page *page, struct bf_table *table)
{
    if (page->style.format == BF_FORMAT_HTML) {
        bf_table_write_html(table, page->out);
    } else if (page->style.format == BF_FORMAT_MARKDOWN) {
        g_string_append_c(page->out, '\n');
        bf_table_write_markdown(table, page->out);
    } else {
        g_string_append(page->out, ends_with_caption(page->out) ? "" : "\n");
        bf_table_write_text(table, page->style.colour, page->out);
    }
    page->after_table = true;
    bf_table_free(table);
}
