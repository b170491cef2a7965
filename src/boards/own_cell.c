#include "boards/own_cell.h"

#include "boards/store.h"
#include "util/names.h"

#include <string.h>

enum { MAX_ID_LENGTH = 100, MAX_TEXT_LENGTH = 1000 };
enum kind { TEXT, ID, YES_OR_NO, BASIS, NUMBER, LIST };

_Static_assert(BF_WORK_COUNT == 5, "each kind of work needs a column");

static const struct column {
    const char *name;
    double low, high;
    const char *unit; /* that a cell may spell out */
    enum kind kind;
    bool may_be_zero, whole;
} columns[BF_OWN_COLUMN_COUNT] = {
    [BF_OWN_BOARD] = {"board", .kind = ID},
    [BF_OWN_NAME] = {"name", .kind = TEXT},
    [BF_OWN_BASED_ON] = {"based_on", .kind = ID},
    [BF_OWN_SOC] = {"soc", .kind = ID},
    [BF_OWN_CRYPTO] = {"crypto", .kind = YES_OR_NO},
    [BF_OWN_RAM] = {"ram_mib", 16, 4194304, "mib", .kind = LIST, .whole = true},
    [BF_OWN_IDLE_WATTS] = {"idle_watts", 0.01, 1000, "w", .kind = NUMBER},
    [BF_OWN_LOAD_WATTS] = {"load_watts", 0.01, 1000, "w", .kind = NUMBER},
    [BF_OWN_PRICE] = {"price_usd", 1, 100000, "$", .kind = NUMBER},
    [BF_OWN_CORE] = {"core", .kind = ID},
    [BF_OWN_STANDS_FOR] = {"stands_for", .kind = TEXT},
    [BF_OWN_CORES] = {"cores", 1, 1024, "", .kind = NUMBER, .whole = true},
    [BF_OWN_MHZ] = {"mhz", BF_MIN_MHZ, 7000, "mhz", .kind = NUMBER},
    [BF_OWN_L1I] = {"l1i_kib", 4, 256, "kib", .kind = NUMBER},
    [BF_OWN_L1D] = {"l1d_kib", 4, 256, "kib", .kind = NUMBER},
    [BF_OWN_L2] = {"l2_kib", 64, 32768, "kib", .kind = NUMBER, .may_be_zero = true, .whole = true},
    [BF_OWN_CORES_PER_L2] = {"cores_per_l2", 1, 256, "", .kind = NUMBER, .whole = true},
    [BF_OWN_L3] = {"l3_kib", 256, 2097152, "kib", .kind = NUMBER, .may_be_zero = true, .whole = true},
    [BF_OWN_COPY] = {"copy_mb_s", 20, 500000, "mb/s", .kind = NUMBER},
    [BF_OWN_FILL] = {"fill_mb_s", 20, 500000, "mb/s", .kind = NUMBER},
    [BF_OWN_LATENCY_SIZES] = {"latency_kib", 1, 1048576, "kib", .kind = LIST},
    [BF_OWN_RANDOM] = {"random_extra_ns", 0, 2000, "ns", .kind = LIST},
    [BF_OWN_RANDOM_DUAL] = {"random_dual_extra_ns", 0, 4000, "ns", .kind = LIST},
    [BF_OWN_CHASE] = {"chase_ns", 0.2, 2000, "ns", .kind = LIST},
    [BF_OWN_PEAK + BF_PEAK_INTEGER] = {"integer_mops", 1, 1e6, "mops", .kind = NUMBER},
    [BF_OWN_PEAK + BF_PEAK_FLOAT] = {"float_mflops", 1, 1e6, "mflops", .kind = NUMBER},
    [BF_OWN_PEAK + BF_PEAK_SIMD] = {"simd_mflops", 1, 1e6, "mflops", .kind = NUMBER},
    [BF_OWN_WORK + BF_WORK_INTEGER] = {"work_integer_seconds", 1e-9, 100, "s", .kind = NUMBER},
    [BF_OWN_WORK + BF_WORK_BRANCHY] = {"work_branchy_seconds", 1e-9, 100, "s", .kind = NUMBER},
    [BF_OWN_WORK + BF_WORK_FLOAT] = {"work_float_seconds", 1e-9, 100, "s", .kind = NUMBER},
    [BF_OWN_WORK + BF_WORK_SIMD] = {"work_simd_seconds", 1e-9, 100, "s", .kind = NUMBER},
    [BF_OWN_WORK + BF_WORK_MEMORY] = {"work_memory_seconds", 1e-9, 100, "s", .kind = NUMBER},
    [BF_OWN_WORK_USERLAND] = {"work_userland", .kind = ID},
    [BF_OWN_WORK_VERSION] = {"work_version", 1, 999, "", .kind = NUMBER, .whole = true},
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

struct bf_own_title bf_own_read_title(const char *title)
{
    static const struct {
        const char *squeezed;
        struct bf_own_title title;
    } aliases[] = {{"id", {BF_OWN_BOARD, ""}},     {"boardid", {BF_OWN_BOARD, ""}}, {"clock", {BF_OWN_MHZ, ""}},
                   {"clockmhz", {BF_OWN_MHZ, ""}}, {"ghz", {BF_OWN_MHZ, "ghz"}},    {"clockghz", {BF_OWN_MHZ, "ghz"}},
                   {"ramgb", {BF_OWN_RAM, "gb"}},  {"ramgib", {BF_OWN_RAM, "gb"}},  {"l2mb", {BF_OWN_L2, "mb"}},
                   {"l3mb", {BF_OWN_L3, "mb"}}};
    g_autofree char *wanted = squeezed(strlen(title) > MAX_ID_LENGTH ? "" : title);
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_str_equal(aliases[i].squeezed, wanted))
            return aliases[i].title;
    for (int column = 0; *wanted && column < BF_OWN_COLUMN_COUNT; column++) {
        g_autofree char *name = squeezed(columns[column].name);
        if (g_str_equal(name, wanted))
            return (struct bf_own_title){.column = column};
    }
    return (struct bf_own_title){.column = -1};
}

/* These are not read as they are, since they leave the unit open, or whether a core or a SoC is meant. */
const char *bf_own_title_advice(const char *title)
{
    static const char *const advice[][2] = {
        {"^(ram|memory)", "rename it to ram_mib or ram_gb"},
        {"^(cpu|processor|chip)$", "rename it to core if it holds cores such as Cortex-A53, or else to soc"},
        {"^(price|cost)", "if it is in US dollars, rename it to price_usd"},
        {"^(freq|speed|cpu(freq|speed|clock|[mg]hz))", "rename it to mhz or ghz"},
        {"^(cpus|cpucores|corecount)$", "rename it to cores"},
        {"^(power|watts)", "rename it to load_watts or idle_watts"},
        {"^l[123]", "rename it to l1i_kib, l1d_kib, l2_kib or l3_kib"},
    };
    g_autofree char *plain = squeezed(strlen(title) > MAX_ID_LENGTH ? "" : title);
    for (size_t i = 0; i < G_N_ELEMENTS(advice); i++)
        if (g_regex_match_simple(advice[i][0], plain, 0, 0))
            return advice[i][1];
    return "'boardfit help boards' lists those that are read";
}

static bool says_nothing(const char *text)
{
    static const char *const words[] = {"", "-", "\u2013", "\u2014", "?", "n/a", "#n/a", "na", "null", "unknown"};
    return bf_name_index(words, G_N_ELEMENTS(words), text) >= 0;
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
    return number >= column->low && number <= column->high && (!column->whole || number == floor(number));
}

/* A number as it reads with a point for its decimal mark, and with a comma. */
struct readings {
    double with_point, with_comma;
    bool point_fits, comma_fits;
};

static struct readings readings_of(const struct bf_own_title *title, const char *text)
{
    const struct column *column = &columns[title->column];
    g_autofree char *lower = g_strstrip(g_ascii_strdown(text, -1));
    const char *start = lower + (*column->unit == '$' ? strspn(lower, "$ ") : 0);
    g_autofree char *digits = g_strndup(start, strspn(start, "0123456789.,' e+-"));
    const double factor = unit_factor(column, start[strlen(digits)] ? start + strlen(digits) : title->unit);
    g_strchomp(digits);
    const double with_point = read_digits(digits, '.') * factor, with_comma = read_digits(digits, ',') * factor;
    return (struct readings){with_point, with_comma, is_possible(column, with_point), is_possible(column, with_comma)};
}

/* "1,500" may be 1.5 or 1500. The column's bounds usually tell which; failing that, the file's decimal mark does. */
static int read_number(const struct bf_own_title *title, const char *text, char decimal_mark, double *number,
                       struct bf_error *err)
{
    const struct column *column = &columns[title->column];
    const struct readings as = readings_of(title, text);
    if (!bf_known(as.with_point) && !bf_known(as.with_comma))
        return bf_error_set(err, "'%s' is not a number in this column's unit; write the number alone", text);
    if (!as.point_fits && !as.comma_fits)
        return bf_error_set(err, "'%s' must be %s%s from %.10g to %.10g; check its unit", text,
                            column->may_be_zero ? "0, or " : "", column->whole ? "a whole number" : "a number",
                            column->low, column->high);
    if (as.point_fits && as.comma_fits && as.with_point != as.with_comma && !decimal_mark)
        return bf_error_set(err,
                            "'%s' could be %.10g or %.10g; write it with no thousands mark, or not with three decimals",
                            text, fmin(as.with_point, as.with_comma), fmax(as.with_point, as.with_comma));
    *number = as.point_fits && !(as.comma_fits && decimal_mark == ',') ? as.with_point : as.with_comma;
    return 0;
}

static GStrv items_of(const struct bf_own_title *title, const char *text)
{
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    return g_strsplit_set(plain, columns[title->column].kind == LIST ? "|;/" : "", -1);
}

void bf_own_note_marks(const struct bf_own_title *title, const char *text, struct bf_own_marks *marks)
{
    if (columns[title->column].kind < NUMBER || strlen(text) > MAX_TEXT_LENGTH)
        return;
    g_auto(GStrv) items = items_of(title, text);
    for (char **item = items; *item; item++) {
        const struct readings as = readings_of(title, *item);
        marks->needs_point |= as.point_fits && !as.comma_fits;
        marks->needs_comma |= as.comma_fits && !as.point_fits;
        marks->has_comma |= strchr(*item, ',') != NULL;
    }
}

static char *read_numbers(const struct bf_own_title *title, const char *text, char decimal_mark, struct bf_error *err)
{
    const int most = title->column == BF_OWN_RAM ? BF_MAX_RAM_OPTIONS : BF_OWN_MAX_LIST;
    g_auto(GStrv) items = items_of(title, text);
    g_autoptr(GString) cell = g_string_new(NULL);
    for (int i = 0; items[i]; i++) {
        double number = 0;
        if (i == most) {
            bf_error_set(err, "the list is too long; give at most %d numbers", most);
            return NULL;
        }
        if (read_number(title, items[i], decimal_mark, &number, err) != 0)
            return NULL;
        g_string_append_printf(cell, "%s%.10g", i ? "|" : "", number);
    }
    return g_strdup(cell->str);
}

static char *read_id(const char *text, struct bf_error *err)
{
    char *id = bf_as_id(text);
    if (*id && !says_nothing(id) && strlen(id) <= MAX_ID_LENGTH && !strpbrk(text, ":@"))
        return id;
    bf_error_set(err, "'%s' is not an id; use up to %d bytes of letters, digits and hyphens", text, MAX_ID_LENGTH);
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

/* Without the apostrophes that keep a spreadsheet from running the text. */
static char *read_text(const char *text)
{
    const char *past = text + strspn(text, "'");
    return g_strdup(*past && strchr("=+-@", *past) ? past : text);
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

int bf_own_read_cell(const struct bf_own_title *title, const char *text, char decimal_mark, char **cell,
                     struct bf_error *err)
{
    *cell = NULL;
    if (strlen(text) > MAX_TEXT_LENGTH)
        return bf_error_set(err, "the cell is too long; keep it to %d bytes", MAX_TEXT_LENGTH);
    g_autofree char *tidy = tidied(text);
    if (says_nothing(tidy))
        return 0;
    switch (columns[title->column].kind) {
    case TEXT:
        *cell = read_text(tidy);
        if (says_nothing(*cell))
            g_clear_pointer(cell, g_free);
        return 0;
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
        *cell = read_numbers(title, tidy, decimal_mark, err);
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
