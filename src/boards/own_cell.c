#include "boards/own_cell.h"

#include "boards/catalog.h"
#include "util/input.h"
#include "util/names.h"

#include <string.h>

enum { MAX_ID_LENGTH = 100, MAX_TEXT_LENGTH = 1000 };

static bool says_nothing(const char *text)
{
    static const char *const words[] = {"", "-", "\u2013", "\u2014", "?", "n/a", "#n/a", "na", "null", "unknown"};
    return bf_name_index(words, G_N_ELEMENTS(words), text) >= 0;
}

static GStrv items_of(const struct bf_own_title *title, const char *text)
{
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    return g_strsplit_set(plain, bf_column_rules[title->column].list_length ? "|;/" : "", -1);
}

static struct bf_amount amount_of(const struct bf_own_title *title, const char *item)
{
    g_autofree char *bare = g_strchomp(g_strdup(item + strspn(item, title->column == BF_COLUMN_PRICE ? "$+ " : "+ ")));
    const bool lacks_unit = *bare && strchr("0123456789.,", bare[strlen(bare) - 1]);
    g_autofree char *with_unit = g_strconcat(bare, lacks_unit ? title->unit : "", NULL);
    return bf_amount_read(with_unit, bf_column_rules[title->column].units);
}

void bf_own_note_marks(const struct bf_own_title *title, const char *text, struct bf_own_marks *marks)
{
    if (bf_column_rules[title->column].kind != BF_CELL_NUMBERS || strlen(text) > MAX_TEXT_LENGTH)
        return;
    g_auto(GStrv) items = items_of(title, text);
    for (char **item = items; *item; item++) {
        const struct bf_amount amount = amount_of(title, *item);
        const bool point_fits = bf_column_allows(title->column, amount.with_point);
        const bool comma_fits = bf_column_allows(title->column, amount.with_comma);
        marks->needs_point |= point_fits && !comma_fits;
        marks->needs_comma |= comma_fits && !point_fits;
        marks->has_comma |= strchr(*item, ',') != NULL;
    }
}

/* "1,500" may be 1.5 or 1500. The column's bounds usually tell which; failing that, the file's decimal mark does. */
static int read_numbers(const struct bf_own_title *title, const char *text, char decimal_mark, struct bf_board_row *row,
                        struct bf_error *err)
{
    const int column = title->column;
    g_auto(GStrv) items = items_of(title, text);
    g_autoptr(GString) cell = g_string_new(NULL);
    for (char **item = items; *item; item++) {
        const struct bf_amount as = amount_of(title, *item);
        const bool point_fits = bf_column_allows(column, as.with_point);
        const bool comma_fits = bf_column_allows(column, as.with_comma);
        if (!bf_known(as.with_point) && !bf_known(as.with_comma) && **item != '-')
            return bf_board_row_refuse(row, column, err,
                                       "'%s' is not a number in this column's unit; write the number alone", *item);
        if (!point_fits && !comma_fits)
            return bf_board_row_refuse_number(row, column, *item, err);
        if (point_fits && comma_fits && bf_amount_is_ambiguous(as) && !decimal_mark)
            return bf_board_row_refuse(
                row, column, err,
                "'%s' could be %.10g or %.10g; write it with no thousands mark, or not with three decimals", *item,
                fmin(as.with_point, as.with_comma), fmax(as.with_point, as.with_comma));
        const bool by_comma = !point_fits || (comma_fits && decimal_mark == ',');
        g_string_append_printf(cell, "%s%.10g", cell->len ? "|" : "", by_comma ? as.with_comma : as.with_point);
    }
    row->cells[column] = g_strdup(cell->str);
    return 0;
}

char *bf_own_read_id(const char *text, struct bf_error *err)
{
    g_autofree char *id = bf_id_of_name(text);
    if (!says_nothing(id) && strlen(id) <= MAX_ID_LENGTH && !strpbrk(text, ":@"))
        return g_steal_pointer(&id);
    bf_error_set(err, "'%s' is not an id; use up to %d bytes of letters, digits and hyphens", text, MAX_ID_LENGTH);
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
        *cell = says_nothing(plain) ? NULL : g_strdup(plain);
    }
    return 0;
}

/* One space for each run of blanks or control characters of any kind. */
static char *tidied(const char *text)
{
    GString *tidy = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        if (!g_unichar_isspace(character) && !g_unichar_iscntrl(character))
            g_string_append_unichar(tidy, character);
        else if (tidy->len > 0 && tidy->str[tidy->len - 1] != ' ')
            g_string_append_c(tidy, ' ');
    }
    return g_strchomp(g_string_free(tidy, FALSE));
}

int bf_own_read_cell(const struct bf_own_title *title, const char *text, char decimal_mark, struct bf_board_row *row,
                     struct bf_error *err)
{
    if (strlen(text) > MAX_TEXT_LENGTH)
        return bf_board_row_refuse(row, title->column, err, "the cell is too long; keep it to %d bytes",
                                   MAX_TEXT_LENGTH);
    if (strstr(text, BF_UNDECODABLE))
        return bf_board_row_refuse(row, title->column, err,
                                   "it has letters that are not UTF-8; save the sheet as CSV UTF-8");
    g_autofree char *tidy = tidied(text);
    if (says_nothing(tidy))
        return 0;
    return bf_column_rules[title->column].kind == BF_CELL_NUMBERS ? read_numbers(title, tidy, decimal_mark, row, err)
                                                                  : read_word(title->column, tidy, row, err);
}
