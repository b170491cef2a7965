#include "report/table.h"

#include "report/markup.h"
#include "report/text.h"
#include "util/figure.h"

#include <csv.h>
#include <string.h>

enum { GAP_COLUMNS = 2, NARROWEST_FIRST_COLUMN = 12, FEWEST_GAPS_NARROWED = 4 };

const char *const bf_colour_names[BF_COLOUR_COUNT] = {"plain", "plain", "green", "yellow", "red"};

struct cell {
    char *text;    /* printable; NULL if unknown */
    double figure; /* unknown unless the cell is one */
    enum bf_colour colour;
    bool share; /* the figure is from 0 to 1, and can be drawn */
};

struct bf_table {
    GArray *aligns; /* enum bf_align, one for each column */
    GArray *cells;  /* struct cell, starting with the titles */
};

static void clear_cell(void *cell)
{
    g_free(((struct cell *)cell)->text);
}

struct bf_table *bf_table_new(void)
{
    struct bf_table *table = g_new(struct bf_table, 1);
    table->aligns = g_array_new(FALSE, FALSE, sizeof(enum bf_align));
    table->cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
    g_array_set_clear_func(table->cells, clear_cell);
    return table;
}

void bf_table_free(struct bf_table *table)
{
    g_array_unref(table->aligns);
    g_array_unref(table->cells);
    g_free(table);
}

static struct cell *cell_at(const struct bf_table *table, unsigned index)
{
    return &g_array_index(table->cells, struct cell, index);
}

void bf_table_column(struct bf_table *table, const char *title, enum bf_align align)
{
    g_assert(table->cells->len == table->aligns->len);
    g_array_append_val(table->aligns, align);
    bf_table_text(table, title);
    bf_table_colour_last(table, BF_COLOUR_BOLD);
}

void bf_table_text(struct bf_table *table, const char *text)
{
    struct cell cell = {.text = text ? bf_text_printable(text) : NULL, .figure = BF_UNKNOWN};
    g_array_append_val(table->cells, cell);
}

void bf_table_take(struct bf_table *table, char *text)
{
    bf_table_text(table, text);
    g_free(text);
}

void bf_table_figure(struct bf_table *table, double figure)
{
    struct cell cell = {.figure = figure};
    if (bf_known(figure))
        cell.text = g_strdup_printf(fabs(figure) < 1e5 ? "%.6g" : "%.0f", figure);
    g_array_append_val(table->cells, cell);
}

void bf_table_share(struct bf_table *table, double share)
{
    struct cell cell = {
        .text = bf_known(share) ? bf_text_share(share) : NULL, .figure = share, .share = bf_known(share)};
    g_array_append_val(table->cells, cell);
}

void bf_table_colour_last(struct bf_table *table, enum bf_colour colour)
{
    cell_at(table, table->cells->len - 1)->colour = colour;
}

static enum bf_align align_at(const struct bf_table *table, unsigned index)
{
    return g_array_index(table->aligns, enum bf_align, index % table->aligns->len);
}

static const char *shown(const struct cell *cell)
{
    return cell->text ? cell->text : "n/a";
}

static size_t *column_widths(const struct bf_table *table, size_t *gap)
{
    unsigned columns = table->aligns->len;
    size_t *widths = g_new0(size_t, columns), others = 0;
    for (unsigned i = 0; i < table->cells->len; i++)
        widths[i % columns] = MAX(widths[i % columns], bf_text_width(shown(cell_at(table, i))));
    for (unsigned column = 1; column < columns; column++)
        others += widths[column];
    /* Columns move closer together before any row is broken. */
    size_t width = widths[0] + others, gaps = columns - 1;
    *gap = width + gaps * GAP_COLUMNS > BF_PAGE_COLUMNS && gaps >= FEWEST_GAPS_NARROWED ? 1 : GAP_COLUMNS;
    others += gaps * *gap;
    if (others + NARROWEST_FIRST_COLUMN <= BF_PAGE_COLUMNS)
        widths[0] = MIN(widths[0], BF_PAGE_COLUMNS - others);
    return widths;
}

static void append_cell(const struct cell *cell, bool colour, GString *out)
{
    static const int codes[] = {
        [BF_COLOUR_BOLD] = 1, [BF_COLOUR_GREEN] = 32, [BF_COLOUR_YELLOW] = 33, [BF_COLOUR_RED] = 31};
    if (colour && cell->colour != BF_COLOUR_NONE)
        g_string_append_printf(out, "\033[%dm%s\033[0m", codes[cell->colour], shown(cell));
    else
        g_string_append(out, shown(cell));
}

static void write_row(const struct bf_table *table, unsigned first, const size_t *widths, size_t gap, bool colour,
                      GString *out)
{
    size_t start = 0, cursor = 0;
    for (unsigned column = 0; column < table->aligns->len; column++) {
        const struct cell *cell = cell_at(table, first + column);
        size_t width = bf_text_width(shown(cell)), at = start;
        if (align_at(table, column) == BF_ALIGN_RIGHT && width < widths[column])
            at += widths[column] - width;
        if (width > 0) {
            if (column > 0 && cursor + gap > at) {
                g_string_append_c(out, '\n');
                cursor = 0;
            }
            g_string_append_printf(out, "%*s", (int)(at - cursor), "");
            append_cell(cell, colour, out);
            cursor = at + width;
        }
        start += widths[column] + gap;
    }
    g_string_append_c(out, '\n');
}

void bf_table_write_text(const struct bf_table *table, bool colour, GString *out)
{
    g_assert(table->aligns->len > 0 && table->cells->len % table->aligns->len == 0);
    size_t gap;
    g_autofree size_t *widths = column_widths(table, &gap);
    for (unsigned first = 0; first < table->cells->len; first += table->aligns->len)
        write_row(table, first, widths, gap, colour, out);
}

static void append_csv_text(const char *text, GString *out)
{
    char lead = text[strspn(text, " ")];
    g_autofree char *inert = g_strconcat(lead && strchr("=+-@", lead) ? "'" : "", text, NULL);
    if (!strpbrk(inert, ",;\"")) {
        g_string_append(out, inert);
        return;
    }
    size_t length = strlen(inert), start = out->len;
    g_string_set_size(out, start + csv_write(NULL, 0, inert, length));
    csv_write(out->str + start, out->len - start, inert, length);
}

void bf_table_write_csv(const struct bf_table *table, GString *out)
{
    g_assert(table->aligns->len > 0 && table->cells->len % table->aligns->len == 0);
    for (unsigned i = 0; i < table->cells->len; i++) {
        const struct cell *cell = cell_at(table, i);
        if (bf_known(cell->figure)) {
            g_autofree char *exact = bf_text_exact(cell->figure);
            g_string_append(out, exact);
        } else if (cell->text) {
            append_csv_text(cell->text, out);
        }
        g_string_append_c(out, (i + 1) % table->aligns->len ? ',' : '\n');
    }
}

void bf_table_write_markdown(const struct bf_table *table, GString *out)
{
    unsigned columns = table->aligns->len;
    for (unsigned i = 0; i < table->cells->len; i++) {
        g_string_append(out, "| ");
        bf_markup_markdown(out, shown(cell_at(table, i)));
        g_string_append(out, (i + 1) % columns ? " " : " |\n");
        for (unsigned column = 0; i + 1 == columns && column < columns; column++)
            g_string_append_printf(out, "|%s%s", align_at(table, column) == BF_ALIGN_RIGHT ? "--:" : "---",
                                   column + 1 < columns ? "" : "|\n");
    }
}

static void append_html_cell(const struct bf_table *table, unsigned index, GString *out)
{
    static const char *const aligns[] = {
        [BF_ALIGN_LEFT] = "left", [BF_ALIGN_RIGHT] = "right", [BF_ALIGN_PROSE] = "prose"};
    const struct cell *cell = cell_at(table, index);
    const char *tag = index < table->aligns->len ? "th" : "td";
    g_string_append_printf(out, "<%s class=\"%s", tag, aligns[align_at(table, index)]);
    if (cell->share)
        g_string_append_printf(out, " share\" style=\"--share:%.1f%%", 100 * cell->figure);
    else if (cell->colour > BF_COLOUR_BOLD)
        g_string_append_printf(out, " %s", bf_colour_names[cell->colour]);
    g_string_append(out, "\">");
    bf_markup_html(out, shown(cell));
    g_string_append_printf(out, "</%s>", tag);
}

void bf_table_write_html(const struct bf_table *table, GString *out)
{
    unsigned columns = table->aligns->len;
    g_string_append(out, "<div class=\"scroll\"><table>\n<thead>");
    for (unsigned first = 0; first < table->cells->len; first += columns) {
        g_string_append(out, "<tr>");
        for (unsigned column = 0; column < columns; column++)
            append_html_cell(table, first + column, out);
        g_string_append(out, first ? "</tr>\n" : "</tr></thead>\n<tbody>\n");
    }
    g_string_append(out, "</tbody></table></div>\n");
}
