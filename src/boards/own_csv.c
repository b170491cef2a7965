#include "boards/own_csv.h"

#include "boards/own_cell.h"
#include "boards/sheet.h"
#include "diag/warnings.h"
#include "util/input.h"

#include <string.h>

enum { MAX_ROWS = 10000, MAX_COLUMNS = 256, MAX_TITLE_BYTES = 100, MAX_TITLE_LINES = 100 };

struct csv_reader {
    const char *path;
    char separator;
    struct bf_own_title titles[MAX_COLUMNS];
    unsigned width; /* up to the last title; 0 before the header */
    unsigned row_count;
    struct bf_own_marks marks;
    GPtrArray *rows, *warnings; /* the first of the two passes has no rows: it only looks for the decimal mark */
};

/* Its letters and digits alone, so that "RAM (MiB)" matches ram_mib. */
static char *title_key(const char *title)
{
    GString *key = g_string_new(NULL);
    for (const char *at = strlen(title) > MAX_TITLE_BYTES ? "" : title; *at; at++)
        if (g_ascii_isalnum(*at))
            g_string_append_c(key, g_ascii_tolower(*at));
    g_string_replace(key, "kib", "kb", 0);
    g_string_replace(key, "mib", "mb", 0);
    return g_string_free(key, FALSE);
}

static struct bf_own_title read_title(const char *title)
{
    static const struct {
        const char *key;
        struct bf_own_title title;
    } aliases[] = {{"id", {BF_COLUMN_BOARD, ""}},    {"boardid", {BF_COLUMN_BOARD, ""}},
                   {"clock", {BF_COLUMN_MHZ, ""}},   {"clockmhz", {BF_COLUMN_MHZ, ""}},
                   {"ghz", {BF_COLUMN_MHZ, "ghz"}},  {"clockghz", {BF_COLUMN_MHZ, "ghz"}},
                   {"ramgb", {BF_COLUMN_RAM, "gb"}}, {"ramgib", {BF_COLUMN_RAM, "gb"}},
                   {"l2mb", {BF_COLUMN_L2, "mb"}},   {"l3mb", {BF_COLUMN_L3, "mb"}}};
    g_autofree char *key = title_key(title);
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_str_equal(aliases[i].key, key))
            return aliases[i].title;
    for (int column = 0; *key && column < BF_COLUMN_COUNT; column++) {
        g_autofree char *name = title_key(bf_column_rules[column].name);
        if (g_str_equal(name, key))
            return (struct bf_own_title){.column = column};
    }
    return (struct bf_own_title){.column = -1};
}

/* Titles that match a pattern are not read as they are, since they leave open the unit, or which column is meant. */
static void warn_of_title(const struct csv_reader *r, unsigned line, const char *title)
{
    static const struct {
        const char *pattern;
        enum bf_warning_id warning;
        const char *columns;
    } advice[] = {
        {"^(cpu|processor|chip)$", BF_WARNING_MISNAMED_CPU_COLUMN, NULL},
        {"^(price|cost)", BF_WARNING_MISNAMED_PRICE_COLUMN, NULL},
        {"^(ram|memory)", BF_WARNING_MISNAMED_COLUMN, "ram_mib or ram_gb"},
        {"^(freq|speed|cpu(freq|speed|clock|[mg]hz))", BF_WARNING_MISNAMED_COLUMN, "mhz or ghz"},
        {"^(cpus|cpucores|corecount)$", BF_WARNING_MISNAMED_COLUMN, "cores"},
        {"^(power|watts)", BF_WARNING_MISNAMED_COLUMN, "load_watts or idle_watts"},
        {"^l[123]", BF_WARNING_MISNAMED_COLUMN, "l1i_kib, l1d_kib, l2_kib or l3_kib"},
        {NULL, BF_WARNING_IGNORED_COLUMN, NULL},
    };
    g_autofree char *key = title_key(title), *shown = g_utf8_substring(title, 0, MIN(g_utf8_strlen(title, -1), 60));
    size_t i = 0;
    while (advice[i].pattern && !g_regex_match_simple(advice[i].pattern, key, 0, 0))
        i++;
    bf_warn(r->warnings, advice[i].warning, r->path, BF_DETAIL("%.0f", line), shown, advice[i].columns);
}

/* The separator that makes a header of this line, or 0. */
static char header_separator(const char *line)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        g_auto(GStrv) titles = g_strsplit(line, (const char[]){*separator, '\0'}, MAX_COLUMNS);
        bool board = false, more = false;
        for (char **title = titles; *title; title++) {
            const int column = read_title(*title).column;
            board |= column == BF_COLUMN_BOARD;
            more |= column > BF_COLUMN_BOARD;
        }
        if (board && more)
            return *separator;
    }
    return 0;
}

/* Blanks the titles above the header, which need not be CSV at all. Returns the separator, or 0. */
static char find_header(char *text)
{
    for (int lines = 0; *text && lines < MAX_TITLE_LINES; lines++) {
        const size_t length = bf_sheet_line_length(text);
        g_autofree char *line = g_strndup(text, length);
        const char separator = header_separator(line);
        if (separator)
            return separator;
        memset(text, ' ', strcspn(line, "\r\n"));
        text += length;
    }
    return 0;
}

static int read_header(struct csv_reader *r, const struct bf_sheet_row *row, struct bf_error *err)
{
    bool seen[BF_COLUMN_COUNT] = {false};
    for (unsigned i = 0; i < MIN(row->count, MAX_COLUMNS); i++) {
        r->titles[i] = read_title(row->cells[i]);
        const int column = r->titles[i].column;
        if (*row->cells[i])
            r->width = i + 1;
        if (column >= 0 && seen[column])
            return bf_error_set(err, "%s:%u: column %s stands twice; keep one", r->path, row->line,
                                bf_column_rules[column].name);
        if (column >= 0)
            seen[column] = true;
        else if (*row->cells[i])
            warn_of_title(r, row->line, row->cells[i]);
    }
    return 0;
}

/* A comment, a Markdown fence, or the header again where two files were joined. */
static bool is_not_data(const struct csv_reader *r, const struct bf_sheet_row *row)
{
    if (row->cells[0][0] == '#' || g_str_has_prefix(row->cells[0], "```"))
        return true;
    for (unsigned i = 0; i < r->width; i++)
        if (i >= row->count || read_title(row->cells[i]).column != r->titles[i].column)
            return false;
    return true;
}

/* The row under the header may hold units: it names no board, and has no digit. */
static bool take_units(struct csv_reader *r, const struct bf_sheet_row *row)
{
    const unsigned count = MIN(row->count, r->width);
    for (unsigned i = 0; i < count; i++)
        if (strpbrk(row->cells[i], G_CSET_DIGITS) || (r->titles[i].column == BF_COLUMN_BOARD && *row->cells[i]))
            return false;
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *unit = g_strstrip(g_strdelimit(g_ascii_strdown(row->cells[i], -1), "()[]", ' '));
        if (*unit && !g_str_equal(unit, "-"))
            g_strlcpy(r->titles[i].unit, unit, sizeof r->titles[i].unit);
    }
    return true;
}

/* 0 if the numbers leave it open, or disagree. In a file of commas, points alone are beyond doubt. */
static char decimal_mark(const struct csv_reader *r)
{
    if (r->marks.needs_point != r->marks.needs_comma)
        return r->marks.needs_point ? '.' : ',';
    return r->separator == ',' && !r->marks.has_comma && !r->marks.needs_comma ? '.' : 0;
}

static int add_row(const struct csv_reader *r, const struct bf_sheet_row *row, struct bf_error *err)
{
    struct bf_board_row *own = bf_board_rows_add(r->rows);
    *own = (struct bf_board_row){.file = r->path, .line = row->line};
    for (unsigned i = r->width; i < row->count; i++)
        if (*row->cells[i])
            return bf_error_set(err, "%s:%u: column %u has no title; quote any cell that holds a '%c'", r->path,
                                row->line, i + 1, r->separator);
    for (unsigned i = 0; i < MIN(row->count, r->width); i++)
        if (r->titles[i].column >= 0 && bf_own_read_cell(&r->titles[i], row->cells[i], decimal_mark(r), own, err) != 0)
            return -1;
    if (!own->cells[BF_COLUMN_BOARD])
        return bf_board_row_refuse(own, BF_COLUMN_BOARD, err, "it is empty; give every row its board's id");
    return 0;
}

static int read_row(const struct bf_sheet_row *row, void *context, struct bf_error *err)
{
    struct csv_reader *r = context;
    if (r->width == 0)
        return read_header(r, row, err);
    if (++r->row_count > MAX_ROWS)
        return bf_error_set(err, "%s has over %d rows; import the boards that you need", r->path, MAX_ROWS);
    if (is_not_data(r, row) || (r->row_count == 1 && take_units(r, row)))
        return 0;
    if (r->rows)
        return add_row(r, row, err);
    for (unsigned i = 0; i < MIN(row->count, r->width); i++)
        if (r->titles[i].column >= 0)
            bf_own_note_marks(&r->titles[i], row->cells[i], &r->marks);
    return 0;
}

int bf_own_parse_csv(const char *path, const GString *bytes, GPtrArray *rows, GPtrArray *warnings, struct bf_error *err)
{
    g_autoptr(GString) decoded = bf_input_decode(bytes->str, bytes->len);
    char *text = decoded->str;
    if (strlen(text) != decoded->len)
        return bf_error_set(err, "%s is not text; save the sheet as CSV UTF-8", path);
    struct csv_reader reader = {.path = path, .separator = find_header(text), .warnings = warnings};
    if (!reader.separator)
        return bf_error_set(err,
                            "%s has no header with a column 'board'; give that title to the column of names, or start "
                            "the file with the line board,core,cores,mhz",
                            path);
    if (bf_sheet_parse(path, text, reader.separator, read_row, &reader, err) != 0)
        return -1;
    reader.rows = rows;
    reader.width = reader.row_count = 0;
    return bf_sheet_parse(path, text, reader.separator, read_row, &reader, err);
}
