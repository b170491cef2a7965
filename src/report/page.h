/* page.h: a report for people, written once for a terminal, Markdown and HTML. Any text is safe to pass. */
#pragma once

#include "report/format.h"
#include "report/table.h"

struct bf_page {
    struct bf_style style;
    GString *out;
    bool after_table;
};

/* Whether it is a document that will be passed on, rather than lines on a terminal. */
bool bf_page_is_document(const struct bf_page *page);

/* A document opens with a title and must be closed. A terminal shows no title and no section. */
void bf_page_open(struct bf_page *page, const char *title);
void bf_page_close(struct bf_page *page);
void bf_page_section(struct bf_page *page, const char *title);
/* Says what the next table holds. */
void bf_page_caption(struct bf_page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

void bf_page_say(struct bf_page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A paragraph that stands out. */
void bf_page_verdict(struct bf_page *page, enum bf_colour colour, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A paragraph that hangs from a label, such as "warning: ". */
void bf_page_labelled(struct bf_page *page, const char *label, const char *text);
/* Small print that belongs to the table above it. */
void bf_page_legend(struct bf_page *page, const char *text);
void bf_page_table(struct bf_page *page, struct bf_table *table); /* frees it */
