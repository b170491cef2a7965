#include "boards/own_cell.h"

#include "boards/store.h"
#include "util/names.h"

#include <string.h>

enum { MAX_ID_LENGTH = 64, MAX_TEXT_LENGTH = 1000 };
enum kind { TEXT, ID, YES_OR_NO, BASIS, WHOLE, NUMBER, LIST };

_Static_assert(BF_WORK_COUNT == 5, "each kind of work needs a column");

static const struct column {
    const char *name;
    enum kind kind;
    double low, high;
    const char *unit; /* that a cell may spell out */
    bool may_be_zero;
} columns[BF_OWN_COLUMN_COUNT] = {
    [BF_OWN_BOARD] = {"board", .kind = ID},
    [BF_OWN_NAME] = {"name", .kind = TEXT},
    [BF_OWN_BASED_ON] = {"based_on", .kind = ID},
    [BF_OWN_SOC] = {"soc", .kind = ID},
    [BF_OWN_CRYPTO] = {"crypto", .kind = YES_OR_NO},
    [BF_OWN_RAM] = {"ram_mib", LIST, 16, 4194304, .unit = "mib"},
    [BF_OWN_IDLE_WATTS] = {"idle_watts", NUMBER, 0.01, 1000, .unit = "w"},
    [BF_OWN_LOAD_WATTS] = {"load_watts", NUMBER, 0.01, 1000, .unit = "w"},
    [BF_OWN_PRICE] = {"price_usd", NUMBER, 1, 100000, .unit = "$"},
    [BF_OWN_CORE] = {"core", .kind = ID},
    [BF_OWN_CORES] = {"cores", WHOLE, 1, 256, .unit = ""},
    [BF_OWN_MHZ] = {"mhz", NUMBER, BF_MIN_MHZ, 7000, .unit = "mhz"},
    [BF_OWN_L1I] = {"l1i_kib", NUMBER, 4, 256, .unit = "kib"},
    [BF_OWN_L1D] = {"l1d_kib", NUMBER, 4, 256, .unit = "kib"},
    [BF_OWN_L2] = {"l2_kib", NUMBER, 64, 32768, "kib", true},
    [BF_OWN_CORES_PER_L2] = {"cores_per_l2", WHOLE, 1, 256, .unit = ""},
    [BF_OWN_L3] = {"l3_kib", NUMBER, 256, 2097152, "kib", true},
    [BF_OWN_COPY] = {"copy_mb_s", NUMBER, 20, 500000, .unit = "mb/s"},
    [BF_OWN_FILL] = {"fill_mb_s", NUMBER, 20, 500000, .unit = "mb/s"},
    [BF_OWN_LATENCY_SIZES] = {"latency_kib", LIST, 1, 1048576, .unit = "kib"},
    [BF_OWN_RANDOM] = {"random_extra_ns", LIST, 0, 2000, .unit = "ns"},
    [BF_OWN_RANDOM_DUAL] = {"random_dual_extra_ns", LIST, 0, 4000, .unit = "ns"},
    [BF_OWN_CHASE] = {"chase_ns", LIST, 0.2, 2000, .unit = "ns"},
    [BF_OWN_WORK + BF_WORK_INTEGER] = {"work_integer_seconds", NUMBER, 1e-9, 100, .unit = "s"},
    [BF_OWN_WORK + BF_WORK_BRANCHY] = {"work_branchy_seconds", NUMBER, 1e-9, 100, .unit = "s"},
    [BF_OWN_WORK + BF_WORK_FLOAT] = {"work_float_seconds", NUMBER, 1e-9, 100, .unit = "s"},
    [BF_OWN_WORK + BF_WORK_SIMD] = {"work_simd_seconds", NUMBER, 1e-9, 100, .unit = "s"},
    [BF_OWN_WORK + BF_WORK_MEMORY] = {"work_memory_seconds", NUMBER, 1e-9, 100, .unit = "s"},
    [BF_OWN_BASIS] = {"basis", .kind = BASIS},
    [BF_OWN_SOURCE] = {"source", .kind = TEXT},
};

/* Other units that a cell may be in. Memory comes in powers of two, however its unit is written. */
static const struct {
    const char *of_column, *written;
    double factor;
} units[] = {
    {"mhz", "ghz", 1000}, {"kib", "k", 1}, {"kib", "kb", 1},       {"kib", "m", 1024}, {"kib", "mb", 1024},
    {"kib", "mib", 1024}, {"mib", "m", 1}, {"mib", "mb", 1},       {"mib", "g", 1024}, {"mib", "gb", 1024},
    {"mib", "gib", 1024}, {"$", "usd", 1}, {"mb/s", "gb/s", 1000},
};

const char *bf_own_column_name(enum bf_own_column column)
{
    return columns[column].name;
}

/* Its letters and digits alone, so that "RAM (MiB)" is ram_mib. */
static char *squeezed(const char *title)
{
    GString *text = g_string_new(NULL);
    for (; *title; title++)
        if (g_ascii_isalnum(*title))
            g_string_append_c(text, g_ascii_tolower(*title));
    g_string_replace(text, "kib", "kb", 0);
    g_string_replace(text, "mib", "mb", 0);
    return g_string_free(text, FALSE);
}

int bf_own_find_column(const char *title)
{
    g_autofree char *wanted = squeezed(title);
    if (g_str_equal(wanted, "id") || g_str_equal(wanted, "boardid"))
        return BF_OWN_BOARD;
    if (g_str_equal(wanted, "clock") || g_str_equal(wanted, "clockmhz"))
        return BF_OWN_MHZ;
    for (int column = 0; column < BF_OWN_COLUMN_COUNT; column++) {
        g_autofree char *name = squeezed(columns[column].name);
        if (g_str_equal(name, wanted))
            return column;
    }
    return -1;
}

static double unit_factor(const struct column *column, const char *written)
{
    if (!*written || g_str_equal(written, column->unit))
        return 1;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(units[i].of_column, column->unit) && g_str_equal(units[i].written, written))
            return units[i].factor;
    return BF_UNKNOWN;
}

/* Reads digits that have `point` for a decimal mark, and any other mark between groups of three. */
static double read_digits(const char *digits, char point)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    bool past_point = false;
    for (const char *at = digits; *at; at++) {
        if (!strchr(".,' ", *at)) {
            g_string_append_c(plain, *at);
        } else if (*at == point && !past_point) {
            g_string_append_c(plain, '.');
            past_point = true;
        } else if (past_point || at == digits || *digits == '0' || strspn(digits, "0123456789") > 3 ||
                   strspn(at + 1, "0123456789") != 3) {
            return BF_UNKNOWN;
        }
    }
    char *end = NULL;
    const double number = g_ascii_strtod(plain->str, &end);
    return end == plain->str || *end ? BF_UNKNOWN : number;
}

static bool is_possible(const struct column *column, double number)
{
    if (number == 0 && column->may_be_zero)
        return true;
    return number >= column->low && number <= column->high && (column->kind != WHOLE || number == floor(number));
}

/* "1,500" may be 1.5 or 1500. The column's bounds usually tell which; failing that, only a point in a file of commas
 * is beyond doubt. */
static int read_number(const struct column *column, const char *text, char separator, double *number,
                       struct bf_error *err)
{
    g_autofree char *lower = g_strstrip(g_ascii_strdown(text, -1));
    const char *start = lower + (*column->unit == '$' ? strspn(lower, "$ ") : 0);
    g_autofree char *digits = g_strndup(start, strspn(start, "0123456789.,' e+-"));
    const double factor = unit_factor(column, start + strlen(digits));
    g_strchomp(digits);
    const double with_point = read_digits(digits, '.') * factor, with_comma = read_digits(digits, ',') * factor;
    if (!bf_known(with_point) && !bf_known(with_comma))
        return bf_error_set(err, "'%s' is not a number in this column's unit; write the number alone", text);
    const bool point_fits = is_possible(column, with_point), comma_fits = is_possible(column, with_comma);
    if (!point_fits && !comma_fits)
        return bf_error_set(err, "'%s' must be %s%s from %.10g to %.10g; check its unit", text,
                            column->may_be_zero ? "0, or " : "", column->kind == WHOLE ? "a whole number" : "a number",
                            column->low, column->high);
    if (point_fits && comma_fits && with_point != with_comma && (separator != ',' || strchr(digits, ',')))
        return bf_error_set(err,
                            "'%s' could be %.10g or %.10g; write it with no thousands mark, or not with three decimals",
                            text, fmin(with_point, with_comma), fmax(with_point, with_comma));
    *number = point_fits ? with_point : with_comma;
    return 0;
}

static char *read_numbers(enum bf_own_column index, const char *text, char separator, struct bf_error *err)
{
    const struct column *column = &columns[index];
    const int most = index == BF_OWN_RAM ? BF_MAX_RAM_OPTIONS : BF_OWN_MAX_LIST;
    g_auto(GStrv) items = g_strsplit_set(text, column->kind == LIST ? "|;/" : "", -1);
    g_autoptr(GString) cell = g_string_new(NULL);
    for (int i = 0; items[i]; i++) {
        double number = 0;
        if (i == most) {
            bf_error_set(err, "the list is too long; give at most %d numbers", most);
            return NULL;
        }
        if (read_number(column, items[i], separator, &number, err) != 0)
            return NULL;
        g_string_append_printf(cell, "%s%.10g", i ? "|" : "", number);
    }
    return g_strdup(cell->str);
}

static char *read_id(const char *text, struct bf_error *err)
{
    char *id = bf_as_id(text);
    if (g_ascii_isalnum(*id) && strlen(id) <= MAX_ID_LENGTH && !id[strspn(id, G_CSET_a_2_z G_CSET_DIGITS "-.+")])
        return id;
    bf_error_set(err, "'%s' is not an id; use up to %d Latin letters, digits and hyphens", text, MAX_ID_LENGTH);
    g_free(id);
    return NULL;
}

static char *read_yes_or_no(const char *text, struct bf_error *err)
{
    static const char *const words[] = {"no", "yes", "n", "y", "false", "true", "0", "1"};
    const int index = bf_name_index(words, G_N_ELEMENTS(words), text);
    if (index < 0)
        bf_error_set(err, "'%s' is not an answer; write yes or no", text);
    return index < 0 ? NULL : g_strdup(words[index % 2]);
}

static char *read_basis(const char *text, struct bf_error *err)
{
    const int index = bf_name_index(bf_basis_names, BF_BASIS_COUNT, text);
    if (index < 0)
        bf_error_set(err, "'%s' is not a basis; write measured, published or assumed", text);
    return index < 0 ? NULL : g_strdup(bf_basis_names[index]);
}

/* Without the apostrophe that keeps a spreadsheet from running the text. */
static char *read_text(const char *text)
{
    const bool guarded = text[0] == '\'' && text[1] && strchr("=+-@", text[1]);
    return g_strdup(text + guarded);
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

int bf_own_read_cell(enum bf_own_column column, const char *text, char separator, char **cell, struct bf_error *err)
{
    static const char *const nothing[] = {"", "-", "\u2013", "\u2014", "?", "n/a", "#n/a", "na", "null", "unknown"};
    *cell = NULL;
    if (strlen(text) > MAX_TEXT_LENGTH)
        return bf_error_set(err, "the cell is too long; keep it to %d bytes", MAX_TEXT_LENGTH);
    g_autofree char *tidy = tidied(text);
    if (bf_name_index(nothing, G_N_ELEMENTS(nothing), tidy) >= 0)
        return 0;
    switch (columns[column].kind) {
    case TEXT:
        *cell = read_text(tidy);
        break;
    case ID:
        *cell = read_id(tidy, err);
        break;
    case YES_OR_NO:
        *cell = read_yes_or_no(tidy, err);
        break;
    case BASIS:
        *cell = read_basis(tidy, err);
        break;
    default:
        *cell = read_numbers(column, tidy, separator, err);
    }
    return *cell ? 0 : -1;
}

size_t bf_own_numbers(const char *cell, double numbers[BF_OWN_MAX_LIST])
{
    size_t count = 0;
    while (cell && count < BF_OWN_MAX_LIST) {
        char *end = NULL;
        numbers[count++] = g_ascii_strtod(cell, &end);
        cell = *end == '|' ? end + 1 : NULL;
    }
    return count;
}

double bf_own_number(const char *cell)
{
    return cell ? g_ascii_strtod(cell, NULL) : BF_UNKNOWN;
}
