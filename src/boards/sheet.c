#include "boards/sheet.h"

#include "util/names.h"

#include <csv.h>
#include <string.h>

enum { MAX_CELLS = 1024, MAX_LINE_BYTES = 1 << 20, MAX_TITLE_LINES = 100 };

struct parse {
    bf_row_reader *reader;
    void *context;
    struct bf_error *err;
    GPtrArray *cells;
    unsigned line, row_line;
    bool has_content;
    int status;
};

static void end_cell(void *text, size_t length, void *data)
{
    struct parse *parse = data;
    /* Empty cells past the limit are dropped. One filled cell is kept there, so that the reader refuses the row. */
    if (parse->cells->len > MAX_CELLS || (parse->cells->len == MAX_CELLS && length == 0))
        return;
    char *cell = g_strstrip(g_strndup(length ? text : "", length));
    parse->has_content |= *cell != '\0';
    g_ptr_array_add(parse->cells, cell);
}

static void end_row(int terminator G_GNUC_UNUSED, void *data)
{
    struct parse *parse = data;
    const struct bf_sheet_row row = {parse->row_line, parse->cells->len, (char **)parse->cells->pdata};
    if (parse->has_content && parse->status == 0)
        parse->status = parse->reader(&row, parse->context, parse->err);
    g_ptr_array_set_size(parse->cells, 0);
    parse->has_content = false;
    parse->row_line = parse->line + 1;
}

size_t bf_sheet_line_length(const char *text)
{
    size_t length = 0;
    while (text[length] && text[length] != '\n' && text[length] != '\r')
        length++;
    length += text[length] == '\r';
    return length + (text[length] == '\n');
}

int bf_sheet_parse(const char *name, const char *text, char separator, bf_row_reader *reader, void *context,
                   struct bf_error *err)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    struct parse parse = {.reader = reader, .context = context, .err = err, .cells = cells, .row_line = 1};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, separator);
    csv_set_blk_size(&parser, 1 << 16);
    bool well_quoted = true;
    /* libcsv counts no lines, so it gets one at a time. */
    while (*text && well_quoted && parse.status == 0) {
        const size_t length = bf_sheet_line_length(text);
        parse.line++;
        if (length > MAX_LINE_BYTES)
            parse.status =
                bf_error_set(err, "%s:%u: the line is over 1 MiB; check that this is a CSV file", name, parse.line);
        else
            well_quoted = csv_parse(&parser, text, length, end_cell, end_row, &parse) == length;
        text += length;
    }
    well_quoted = well_quoted && csv_fini(&parser, end_cell, end_row, &parse) == 0;
    csv_free(&parser);
    if (parse.status == 0 && !well_quoted)
        return bf_error_set(err,
                            "%s:%u: a quotation mark is stray or not closed; quote the whole cell, and double "
                            "each mark inside it",
                            name, parse.row_line);
    return parse.status;
}

char bf_sheet_find_header(char *text, bool (*is_header)(char *const *titles))
{
    for (int lines = 0; *text && lines < MAX_TITLE_LINES; lines++) {
        const size_t length = bf_sheet_line_length(text);
        g_autofree char *line = g_strndup(text, length);
        for (const char *separator = ",;\t|"; *separator; separator++) {
            g_auto(GStrv) titles = g_strsplit(line, (const char[]){*separator, '\0'}, MAX_CELLS);
            if (is_header(titles))
                return *separator;
        }
        memset(text, ' ', strcspn(line, "\r\n"));
        text += length;
    }
    return 0;
}

char *bf_sheet_tidied(const char *text)
{
    GString *tidy = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        if (g_unichar_type(character) == G_UNICODE_FORMAT)
            continue;
        if (!g_unichar_isspace(character) && !g_unichar_iscntrl(character))
            g_string_append_unichar(tidy, character);
        else if (tidy->len > 0 && tidy->str[tidy->len - 1] != ' ')
            g_string_append_c(tidy, ' ');
    }
    return g_strchomp(g_string_free(tidy, FALSE));
}

bool bf_sheet_says_nothing(const char *text)
{
    static const char *const words[] = {"", "-", "\u2013", "\u2014", "?", "n/a", "#n/a", "na", "null", "unknown"};
    return bf_name_index(words, G_N_ELEMENTS(words), text) >= 0;
}
