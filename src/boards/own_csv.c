#include "boards/own_csv.h"

#include "boards/own_cell.h"
#include "boards/sheet.h"
#include "diag/warnings.h"
#include "util/input.h"

#include <string.h>

enum { MAX_BYTES = 64 << 20, MAX_LINE_BYTES = 1 << 20, MAX_ROWS = 10000, MAX_COLUMNS = 256, MAX_TITLE_LINES = 100 };

struct reading {
    const char *path;
    char separator;
    struct bf_own_title titles[MAX_COLUMNS];
    unsigned width; /* up to the last title; 0 before the header */
    unsigned row_count;
    struct bf_own_marks marks;
    GPtrArray *rows, *warnings; /* the first of the two passes has no rows: it only looks for the decimal mark */
};

static char *as_text(const char *path, const GString *bytes, GPtrArray *warnings, struct bf_error *err)
{
    char *text = bf_input_from_utf16(bytes->str, bytes->len, NULL);
    if (!text && strlen(bytes->str) == bytes->len) {
        text = g_utf8_make_valid(bytes->str + (g_str_has_prefix(bytes->str, "\xEF\xBB\xBF") ? 3 : 0), -1);
        if (!g_utf8_validate(bytes->str, -1, NULL))
            bf_warn_sentence(warnings, "%s is not UTF-8, so letters beyond ASCII are lost; save it as CSV UTF-8", path);
    }
    if (!text)
        bf_error_set(err, "%s is not text; save the sheet as CSV UTF-8", path);
    return text;
}

static int check_line_lengths(const char *path, const char *text, struct bf_error *err)
{
    for (unsigned line = 1; *text; line++) {
        const size_t length = bf_sheet_line_length(text);
        if (length > MAX_LINE_BYTES)
            return bf_error_set(err, "%s:%u: the line is over 1 MiB; check that this is a CSV file of boards", path,
                                line);
        text += length;
    }
    return 0;
}

/* The separator that makes a header of this line, or 0. */
static char header_separator(const char *line)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        g_auto(GStrv) titles = g_strsplit(line, (const char[]){*separator, '\0'}, MAX_COLUMNS);
        bool board = false, more = false;
        for (char **title = titles; *title; title++) {
            const int column = bf_own_read_title(*title).column;
            board |= column == BF_OWN_BOARD;
            more |= column > BF_OWN_BOARD;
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

static int read_header(struct reading *r, const struct bf_sheet_row *row, struct bf_error *err)
{
    bool seen[BF_OWN_COLUMN_COUNT] = {false};
    for (unsigned i = 0; i < MIN(row->count, MAX_COLUMNS); i++) {
        r->titles[i] = bf_own_read_title(row->cells[i]);
        const int column = r->titles[i].column;
        if (*row->cells[i])
            r->width = i + 1;
        if (column >= 0 && seen[column])
            return bf_error_set(err, "%s:%u: column %s stands twice; keep one", r->path, row->line,
                                bf_own_column_name(column));
        if (column >= 0)
            seen[column] = true;
        else if (*row->cells[i])
            bf_warn_sentence(r->warnings, "%s:%u: column '%.60s' is ignored; %s", r->path, row->line, row->cells[i],
                             bf_own_title_advice(row->cells[i]));
    }
    return 0;
}

/* A comment, a Markdown fence, or the header again where two files were joined. */
static bool is_aside(const struct reading *r, const struct bf_sheet_row *row)
{
    if (row->cells[0][0] == '#' || g_str_has_prefix(row->cells[0], "```"))
        return true;
    for (unsigned i = 0; i < r->width; i++)
        if (i >= row->count || bf_own_read_title(row->cells[i]).column != r->titles[i].column)
            return false;
    return true;
}

/* The row under the header may hold units: it names no board, and has no digit. */
static bool take_units(struct reading *r, const struct bf_sheet_row *row)
{
    const unsigned count = MIN(row->count, r->width);
    for (unsigned i = 0; i < count; i++)
        if (strpbrk(row->cells[i], G_CSET_DIGITS) || (r->titles[i].column == BF_OWN_BOARD && *row->cells[i]))
            return false;
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *unit = g_strstrip(g_strdelimit(g_ascii_strdown(row->cells[i], -1), "()[]", ' '));
        if (*unit && !g_str_equal(unit, "-"))
            g_strlcpy(r->titles[i].unit, unit, sizeof r->titles[i].unit);
    }
    return true;
}

/* 0 if the numbers leave it open, or disagree. In a file of commas, points alone are beyond doubt. */
static char decimal_mark(const struct reading *r)
{
    if (r->marks.needs_point != r->marks.needs_comma)
        return r->marks.needs_point ? '.' : ',';
    return r->separator == ',' && !r->marks.has_comma && !r->marks.needs_comma ? '.' : 0;
}

static int add_row(const struct reading *r, const struct bf_sheet_row *row, struct bf_error *err)
{
    struct bf_own_row *own = bf_own_rows_add(r->rows);
    own->line = row->line;
    for (unsigned i = r->width; i < row->count; i++)
        if (*row->cells[i])
            return bf_error_set(err, "%s:%u: column %u has no title; quote any cell that holds a '%c'", r->path,
                                row->line, i + 1, r->separator);
    for (unsigned i = 0; i < MIN(row->count, r->width); i++) {
        const int column = r->titles[i].column;
        struct bf_error cause;
        if (column >= 0 &&
            bf_own_read_cell(&r->titles[i], row->cells[i], decimal_mark(r), &own->cells[column], &cause) != 0)
            return bf_error_set(err, "%s:%u: column %s: %s", r->path, row->line, bf_own_column_name(column),
                                cause.message);
    }
    if (!own->cells[BF_OWN_BOARD])
        return bf_error_set(err, "%s:%u: column board: it is empty; give every row its board's id", r->path, row->line);
    return 0;
}

static int read_row(const struct bf_sheet_row *row, void *context, struct bf_error *err)
{
    struct reading *r = context;
    if (r->width == 0)
        return read_header(r, row, err);
    if (++r->row_count > MAX_ROWS)
        return bf_error_set(err, "%s has over %d rows; import the boards that you need", r->path, MAX_ROWS);
    if (is_aside(r, row) || (r->row_count == 1 && take_units(r, row)))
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
    g_autofree char *text = as_text(path, bytes, warnings, err);
    if (!text || check_line_lengths(path, text, err) != 0)
        return -1;
    struct reading reading = {.path = path, .separator = find_header(text), .warnings = warnings};
    if (!reading.separator)
        return bf_error_set(err,
                            "%s has no header with a column 'board'; give that title to the column of names, or start "
                            "the file with the line board,core,cores,mhz",
                            path);
    if (bf_sheet_parse(path, text, reading.separator, read_row, &reading, err) != 0)
        return -1;
    reading.rows = rows;
    reading.width = reading.row_count = 0;
    return bf_sheet_parse(path, text, reading.separator, read_row, &reading, err);
}

int bf_own_read_csv(const char *path, GPtrArray *rows, GPtrArray *warnings, struct bf_error *err)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    const int error = bf_input_read(path, MAX_BYTES, bytes);
    if (error)
        return bf_error_set(err, "cannot read %s: %s; check the path", path, g_strerror(error));
    if (bytes->len > MAX_BYTES)
        return bf_error_set(err, "%s is over %d MiB; check that it is a CSV file of boards", path, MAX_BYTES >> 20);
    return bf_own_parse_csv(path, bytes, rows, warnings, err);
}
