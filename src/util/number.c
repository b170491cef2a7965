#include "util/number.h"

#include "util/names.h"

#include <glib.h>
#include <string.h>

#define DIGITS G_CSET_DIGITS
#define MARKS ".,' _"

const struct bf_unit bf_time_units[] = {
    {1e-9, {"ns", "nsec", "nsecs", "nanosecond", "nanoseconds"}},
    {1e-6, {"us", "\u00b5s", "\u03bcs", "usec", "usecs", "micros", "microsecond", "microseconds"}},
    {1e-3, {"ms", "msec", "msecs", "millis", "millisecond", "milliseconds"}},
    {1, {"s", "sec", "secs", "second", "seconds"}},
    {60, {"m", "min", "mins", "minute", "minutes"}},
    {3600, {"h", "hr", "hrs", "hour", "hours"}},
    {86400, {"d", "day", "days"}},
    {.size = 0},
};
const struct bf_unit bf_mhz_units[] = {{1, {"", "m", "mhz"}}, {1e3, {"g", "ghz"}}, {.size = 0}};

double bf_unit_size(const struct bf_unit *units, const char *name)
{
    for (; units->size; units++)
        if (bf_name_index(units->names, G_N_ELEMENTS(units->names), name) >= 0)
            return units->size;
    return BF_UNKNOWN;
}

/* Groups have three digits, but for two in India, where the last still has three, and four in Taiwan. */
static bool is_well_grouped(const char *text, size_t length, size_t longest_group)
{
    const size_t first = strspn(text, DIGITS);
    size_t group = 0;
    for (size_t at = first; at < length; at += group + 1) {
        group = strspn(text + at + 1, DIGITS);
        if (text[at] != text[first] || group < 2 || group > longest_group)
            return false;
    }
    return first == length || (first > 0 && *text != '0' && first <= group && group >= 3);
}

double bf_number_read(const char *text, char decimal_mark)
{
    const size_t length = text ? strspn(text, DIGITS MARKS) : 0;
    if (!length || (text[length] && g_ascii_tolower(text[length]) != 'e'))
        return BF_UNKNOWN;
    const char *point = memchr(text, decimal_mark, length);
    const size_t whole = point ? (size_t)(point - text) : length;
    /* Where decimals are possible, "1,2345" is far more likely to have four of them than a group of four. */
    if (!is_well_grouped(text, whole, point || !decimal_mark ? 4 : 3))
        return BF_UNKNOWN;
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *at = text; *at; at++)
        if (at >= text + whole || g_ascii_isdigit(*at))
            g_string_append_c(plain, at == point ? '.' : *at);
    char *end = NULL;
    const double number = g_ascii_strtod(plain->str, &end);
    return !*end && isfinite(number) ? number : BF_UNKNOWN;
}

double bf_number_decimal(const char *text)
{
    const char *mark = text ? strpbrk(text, ".,") : NULL;
    return bf_number_read(text, mark ? *mark : '.');
}

/* Takes the first `length` bytes from the text, and the spaces after them. */
static char *take(const char **text, size_t length)
{
    char *word = g_strndup(*text, length);
    *text += length + strspn(*text + length, " ");
    return word;
}

double bf_number_seconds(const char *text)
{
    double seconds = 0, previous_unit = INFINITY;
    do {
        g_autofree char *number = take(&text, strspn(text, DIGITS ".,"));
        g_autofree char *name = take(&text, strcspn(text, DIGITS "., "));
        double unit = *name || *text ? bf_unit_size(bf_time_units, name) : 1;
        if (g_str_equal(name, ":"))
            unit = strchr(text, ':') ? 3600 : 60;
        if (!bf_known(unit) || unit >= previous_unit)
            return BF_UNKNOWN;
        seconds += bf_number_decimal(number) * unit;
        previous_unit = unit;
    } while (*text);
    return seconds;
}

struct bf_amount bf_amount_read(const char *text, const struct bf_unit *units)
{
    g_autofree char *number = g_strstrip(take(&text, strspn(text, DIGITS MARKS "eE+-")));
    const double unit = bf_unit_size(units, text);
    return (struct bf_amount){bf_number_read(number, '.') * unit, bf_number_read(number, ',') * unit};
}

bool bf_amount_is_ambiguous(struct bf_amount amount)
{
    return islessgreater(amount.with_point, amount.with_comma);
}
