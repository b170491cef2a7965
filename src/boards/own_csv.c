#include "boards/own_csv.h"

#include "boards/catalog.h"
#include "boards/sheet.h"
#include "diag/warnings.h"
#include "util/input.h"
#include "util/names.h"

#include <string.h>

enum { MAX_ROWS = 10000, MAX_COLUMNS = 256, MAX_TITLE_BYTES = 100 };
enum { MAX_ID_BYTES = 100, MAX_TEXT_BYTES = 1000 };
#define NO_UNIT "?" /* each number must have its own */

/* What a title in the header says of the cells below it. */
struct title {
    int column;    /* enum bf_board_column, or -1 if it names none */
    char unit[12]; /* of numbers that have none of their own; empty for the column's, or NO_UNIT */
};

struct csv_reader {
    const char *path;
    char separator;
    struct title titles[MAX_COLUMNS];
    unsigned width; /* up to the last title; 0 before the header */
    unsigned row_count;
    bool needs_point, needs_comma, has_comma; /* what the numbers show of the decimal mark */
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

static struct title read_title(const char *title)
{
    static const struct {
        const char *key;
        struct title title;
    } aliases[] = {
        {"id", {BF_COLUMN_BOARD, ""}},        {"boardid", {BF_COLUMN_BOARD, ""}}, {"clock", {BF_COLUMN_MHZ, ""}},
        {"clockmhz", {BF_COLUMN_MHZ, ""}},    {"ghz", {BF_COLUMN_MHZ, "ghz"}},    {"clockghz", {BF_COLUMN_MHZ, "ghz"}},
        {"ramgb", {BF_COLUMN_RAM, "gb"}},     {"ramgib", {BF_COLUMN_RAM, "gb"}},  {"ram", {BF_COLUMN_RAM, NO_UNIT}},
        {"memory", {BF_COLUMN_RAM, NO_UNIT}}, {"memorymb", {BF_COLUMN_RAM, ""}},  {"memorygb", {BF_COLUMN_RAM, "gb"}},
        {"memorygib", {BF_COLUMN_RAM, "gb"}}, {"l2mb", {BF_COLUMN_L2, "mb"}},     {"l3mb", {BF_COLUMN_L3, "mb"}}};
    g_autofree char *key = title_key(title);
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_str_equal(aliases[i].key, key))
            return aliases[i].title;
    for (int column = 0; *key && column < BF_COLUMN_COUNT; column++) {
        g_autofree char *name = title_key(bf_column_rules[column].name);
        if (g_str_equal(name, key))
            return (struct title){.column = column};
    }
    return (struct title){.column = -1};
}

/* A title that comes near a column's is refused, since it leaves open the unit, or which column is meant. */
static void judge_title(const struct csv_reader *r, unsigned line, const char *title, const bool *seen, GString *mends)
{
#define BOTH(first, second)                                                                                            \
    {                                                                                                                  \
        BF_COLUMN_##first, BF_COLUMN_##second                                                                          \
    }
    static const struct {
        const char *pattern;
        enum bf_board_column makes_needless[2];
        const char *name;
    } near[] = {
        {"^(cpu|processor|chip|coretype|cpucore)$", BOTH(CORE, CORE),
         "core if it holds cores such as Cortex-A53, or else to soc"},
        {"^(price|cost|usd$)", BOTH(PRICE, PRICE), "price_usd if it is in US dollars"},
        {"^(max|total|system)?(d?ram|mem)(ory)?(size|options|[kmg]i?b|in|$)", BOTH(RAM, RAM), "ram_mib or ram_gb"},
        {"^(max|cpu|core)?(freq|speed|clock|[mg]hz)", BOTH(MHZ, MHZ), "mhz or ghz"},
        {"^(cpus|(cpu|n|num|numberof)cores|(core|cpu)count)$", BOTH(CORES, CORES), "cores"},
        {"^(power|watts|tdp)(w|watts|draw|idle|load)?$", BOTH(LOAD_WATTS, IDLE_WATTS), "load_watts or idle_watts"},
        {"^l1", BOTH(L1I, L1D), "l1i_kib or l1d_kib"},
        {"^l2", BOTH(L2, L2), "l2_kib"},
        {"^l3", BOTH(L3, L3), "l3_kib"},
    };
    g_autofree char *key = title_key(title), *shown = g_utf8_substring(title, 0, MIN(g_utf8_strlen(title, -1), 30));
    for (size_t i = 0; i < G_N_ELEMENTS(near); i++) {
        if (!(seen[near[i].makes_needless[0]] && seen[near[i].makes_needless[1]]) &&
            g_regex_match_simple(near[i].pattern, key, 0, 0)) {
            g_string_append_printf(mends, "column '%s' is unclear, so rename it to %s; ", shown, near[i].name);
            return;
        }
    }
    bf_warn(r->warnings, BF_WARNING_IGNORED_COLUMN, r->path, BF_DETAIL("%.0f", line), shown);
}

static bool is_header(char *const *titles)
{
    bool board = false, more = false;
    for (; *titles; titles++) {
        const int column = read_title(*titles).column;
        board |= column == BF_COLUMN_BOARD;
        more |= column > BF_COLUMN_BOARD;
    }
    return board && more;
}

static int read_header(struct csv_reader *r, const struct bf_sheet_row *row, struct bf_error *err)
{
    bool seen[BF_COLUMN_COUNT] = {false}, has_ram_unit = false;
    for (unsigned i = 0; i < MIN(row->count, MAX_COLUMNS); i++) {
        r->titles[i] = read_title(row->cells[i]);
        has_ram_unit |= r->titles[i].column == BF_COLUMN_RAM && !g_str_equal(r->titles[i].unit, NO_UNIT);
    }
    for (unsigned i = 0; i < MIN(row->count, MAX_COLUMNS); i++) {
        /* Beside ram_mib, a column "Memory" says something else, such as its kind. */
        if (has_ram_unit && g_str_equal(r->titles[i].unit, NO_UNIT))
            r->titles[i] = (struct title){.column = -1};
        const int column = r->titles[i].column;
        if (*row->cells[i])
            r->width = i + 1;
        if (column >= 0 && seen[column])
            return bf_error_set(err, "%s:%u: column %s stands twice; keep one", r->path, row->line,
                                bf_column_rules[column].name);
        if (column >= 0)
            seen[column] = true;
    }
    g_autoptr(GString) mends = g_string_new(NULL);
    for (unsigned i = 0; i < r->width; i++)
        if (r->titles[i].column < 0 && *row->cells[i])
            judge_title(r, row->line, row->cells[i], seen, mends);
    if (mends->len > 0)
        return bf_error_set(err, "%s:%u: %sor remove it", r->path, row->line, mends->str);
    return 0;
}

/* A comment, a Markdown fence, or the header again where two files were joined. */
static bool is_not_data(const struct csv_reader *r, const struct bf_sheet_row *row)
{
    if (row->cells[0][0] == '#' || g_str_has_prefix(row->cells[0], "```"))
        return true;
    for (unsigned i = 0; i < r->width; i++)
        if (i >= row->count || (r->titles[i].column >= 0 && read_title(row->cells[i]).column != r->titles[i].column))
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

/* 0 if the numbers leave it open, or disagree. A comma-separated file with no comma in any number uses points. */
static char decimal_mark(const struct csv_reader *r)
{
    if (r->needs_point != r->needs_comma)
        return r->needs_point ? '.' : ',';
    return r->separator == ',' && !r->has_comma && !r->needs_comma ? '.' : 0;
}

static GStrv items_of(const struct title *title, const char *text)
{
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    return g_strsplit_set(plain, bf_column_rules[title->column].list_length ? "|;/" : "", -1);
}

static struct bf_amount amount_of(const struct title *title, const char *item)
{
    g_autofree char *bare = g_strchomp(g_strdup(item + strspn(item, title->column == BF_COLUMN_PRICE ? "$+ " : "+ ")));
    const bool lacks_unit = *bare && strchr("0123456789.,", bare[strlen(bare) - 1]);
    g_autofree char *with_unit = g_strconcat(bare, lacks_unit ? title->unit : "", NULL);
    return bf_amount_read(with_unit, bf_column_rules[title->column].units);
}

static void note_decimal_marks(struct csv_reader *r, const struct title *title, const char *text)
{
    if (bf_column_rules[title->column].kind != BF_CELL_NUMBERS || strlen(text) > MAX_TEXT_BYTES)
        return;
    g_auto(GStrv) items = items_of(title, text);
    for (char **item = items; *item; item++) {
        const struct bf_amount amount = amount_of(title, *item);
        const bool point_fits = bf_column_allows(title->column, amount.with_point);
        const bool comma_fits = bf_column_allows(title->column, amount.with_comma);
        r->needs_point |= point_fits && !comma_fits;
        r->needs_comma |= comma_fits && !point_fits;
        r->has_comma |= strchr(*item, ',') != NULL;
    }
}

/* "1,500" may be 1.5 or 1500. The column's bounds usually tell which; failing that, the file's decimal mark does. */
static int read_numbers(const struct title *title, const char *text, char mark, struct bf_board_row *row,
                        struct bf_error *err)
{
    const int column = title->column;
    g_auto(GStrv) items = items_of(title, text);
    g_autoptr(GString) cell = g_string_new(NULL);
    for (char **item = items; *item; item++) {
        const struct bf_amount as = amount_of(title, *item);
        const bool point_fits = bf_column_allows(column, as.with_point);
        const bool comma_fits = bf_column_allows(column, as.with_comma);
        if (!bf_known(as.with_point) && !bf_known(as.with_comma) && g_str_equal(title->unit, NO_UNIT))
            return bf_board_row_refuse(row, column, err,
                                       "'%s' is not a size with its unit; write it as in 2 GB, or rename the column "
                                       "to ram_mib or ram_gb",
                                       *item);
        if (!bf_known(as.with_point) && !bf_known(as.with_comma) && **item != '-')
            return bf_board_row_refuse(row, column, err,
                                       "'%s' is not a number in this column's unit; write the number alone", *item);
        if (!point_fits && !comma_fits)
            return bf_board_row_refuse_number(row, column, *item, err);
        if (point_fits && comma_fits && bf_amount_is_ambiguous(as) && !mark)
            return bf_board_row_refuse(
                row, column, err,
                "'%s' could be %.10g or %.10g; write it with no thousands mark, or not with three decimals", *item,
                fmin(as.with_point, as.with_comma), fmax(as.with_point, as.with_comma));
        const bool by_comma = !point_fits || (comma_fits && mark == ',');
        g_string_append_printf(cell, "%s%.10g", cell->len ? "|" : "", by_comma ? as.with_comma : as.with_point);
    }
    if (cell->len > MAX_TEXT_BYTES)
        return bf_board_row_refuse(row, column, err, "the list is too long; give fewer numbers");
    row->cells[column] = g_strdup(cell->str);
    return 0;
}

char *bf_own_read_id(const char *text, struct bf_error *err)
{
    g_autofree char *id = bf_id_of_name(text);
    if (!bf_sheet_says_nothing(id) && strlen(id) <= MAX_ID_BYTES && !strpbrk(text, ":@"))
        return g_steal_pointer(&id);
    bf_error_set(err, "'%s' is not an id; use up to %d bytes of letters, digits and hyphens", text, MAX_ID_BYTES);
    return NULL;
}

static int read_word(int column, const char *text, struct bf_board_row *row, struct bf_error *err)
{
    static const char *const answers[] = {"no", "yes", "n", "y", "false", "true", "0", "1"};
    char **cell = &row->cells[column];
    if (bf_column_rules[column].kind == BF_CELL_ID) {
        struct bf_error cause;
        *cell = bf_own_read_id(text, &cause);
        if (!*cell)
            return bf_board_row_refuse(row, column, err, "%s", cause.message);
    } else if (bf_column_rules[column].kind == BF_CELL_YES_OR_NO) {
        const int answer = bf_name_index(answers, G_N_ELEMENTS(answers), text);
        if (answer < 0)
            return bf_board_row_refuse(row, column, err, "'%s' is not an answer; write yes or no", text);
        *cell = g_strdup(answers[answer % 2]);
    } else if (bf_column_rules[column].kind == BF_CELL_BASIS) {
        if (bf_name_index(bf_basis_names, BF_BASIS_COUNT, text) < 0)
            return bf_board_row_refuse(row, column, err, "'%s' is not a basis; write measured, published or assumed",
                                       text);
        *cell = g_ascii_strdown(text, -1);
    } else {
        /* Apostrophes keep a spreadsheet from running text as a formula. */
        const char *past = text + strspn(text, "'"), *plain = *past && strchr("=+-@", *past) ? past : text;
        *cell = bf_sheet_says_nothing(plain) ? NULL : g_strdup(plain);
    }
    return 0;
}

/* Fills the row's cell in the title's column, unless the text says nothing. */
static int read_cell(const struct title *title, const char *text, char mark, struct bf_board_row *row,
                     struct bf_error *err)
{
    /* An export may put an apostrophe before a cell of the greatest length. */
    if (strlen(text + (*text == '\'')) > MAX_TEXT_BYTES)
        return bf_board_row_refuse(row, title->column, err, "the cell is too long; keep it to %d bytes",
                                   MAX_TEXT_BYTES);
    if (strstr(text, BF_UNDECODABLE))
        return bf_board_row_refuse(row, title->column, err,
                                   "it has letters that are not UTF-8; save the sheet as CSV UTF-8");
    g_autofree char *tidy = bf_sheet_tidied(text);
    if (bf_sheet_says_nothing(tidy))
        return 0;
    return bf_column_rules[title->column].kind == BF_CELL_NUMBERS ? read_numbers(title, tidy, mark, row, err)
                                                                  : read_word(title->column, tidy, row, err);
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
        if (r->titles[i].column >= 0 && read_cell(&r->titles[i], row->cells[i], decimal_mark(r), own, err) != 0)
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
            note_decimal_marks(r, &r->titles[i], row->cells[i]);
    return 0;
}

int bf_own_parse_csv(const char *path, const GString *bytes, GPtrArray *rows, GPtrArray *warnings, struct bf_error *err)
{
    g_autoptr(GString) decoded = bf_input_decode(bytes->str, bytes->len);
    char *text = decoded->str;
    if (strlen(text) != decoded->len)
        return bf_error_set(err, "%s is not text; save the sheet as CSV UTF-8", path);
    struct csv_reader reader = {.path = path, .separator = bf_sheet_find_header(text, is_header), .warnings = warnings};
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
