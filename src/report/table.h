/* table.h: rows of cells, written as aligned text, CSV, Markdown or HTML. Any text is safe to put in a cell. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Prose is on the left too, and may wrap where the page is narrow. */
enum bf_align { BF_ALIGN_LEFT, BF_ALIGN_RIGHT, BF_ALIGN_PROSE };
enum bf_colour { BF_COLOUR_NONE, BF_COLOUR_BOLD, BF_COLOUR_GREEN, BF_COLOUR_YELLOW, BF_COLOUR_RED, BF_COLOUR_COUNT };
/* Their classes in HTML. */
extern const char *const bf_colour_names[BF_COLOUR_COUNT];

struct bf_table;

struct bf_table *bf_table_new(void);
void bf_table_free(struct bf_table *table);

/* Name every column before the first cell. */
void bf_table_column(struct bf_table *table, const char *title, enum bf_align align);

/* Cells fill one row after another. An unknown one is "n/a" in text and empty in CSV. */
void bf_table_text(struct bf_table *table, const char *text); /* NULL is unknown */
void bf_table_take(struct bf_table *table, char *text);       /* the same, and frees it */
void bf_table_figure(struct bf_table *table, double figure);  /* six digits in text, exact in CSV */
void bf_table_share(struct bf_table *table, double share);    /* a percentage, over a bar in HTML */
void bf_table_colour_last(struct bf_table *table, enum bf_colour colour);

/* Where a first cell would push its row past the page, it gets a line of its own. */
void bf_table_write_text(const struct bf_table *table, bool colour, GString *out);
/* Text that a spreadsheet would run as a formula gets a leading apostrophe. */
void bf_table_write_csv(const struct bf_table *table, GString *out);
void bf_table_write_markdown(const struct bf_table *table, GString *out);
void bf_table_write_html(const struct bf_table *table, GString *out);
