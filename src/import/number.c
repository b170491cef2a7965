#include "import/number.h"

#include <glib.h>
#include <string.h>

static const char digits[] = "0123456789";

/* Groups have three digits, but for two in India, where the last still has three, and four in Taiwan. */
static double read_grouped(const char *text, size_t length)
{
    const char *end = text + length;
    size_t group = strspn(text, digits);
    char mark = text[group];
    if (!group || (group < length && (group > 4 || *text == '0' || !strchr(".,' ", mark))))
        return BF_UNKNOWN;
    for (const char *at = text + group; at < end; at += group + 1) {
        group = strspn(at + 1, digits);
        if (*at != mark || group > 4 || group < (at + 1 + group < end ? 2 : 3))
            return BF_UNKNOWN;
    }
    double value = 0;
    for (const char *at = text; at < end; at++)
        value = *at == mark ? value : value * 10 + (*at - '0');
    return value <= 0x1p64 ? value : BF_UNKNOWN;
}

/* What follows the last point or comma, if that is all digits; else "". */
static const char *decimals_of(const char *text)
{
    const char *at = text + strlen(text);
    while (at > text && g_ascii_isdigit(at[-1]))
        at--;
    return at > text && strchr(".,", at[-1]) ? at : "";
}

static double read_with_decimals(const char *text, const char *decimals)
{
    size_t whole = decimals - 1 - text;
    if (memchr(text, decimals[-1], whole))
        return BF_UNKNOWN;
    return read_grouped(text, whole) + g_ascii_strtod(decimals, NULL) / pow(10, (double)strlen(decimals));
}

double bf_read_scientific(const char *text)
{
    size_t length = strcspn(text, "eE");
    if (length < strlen("1.234") || !text[length])
        return BF_UNKNOWN;
    g_autofree char *mantissa = g_strndup(text, length);
    const char *exponent = text + length + 1;
    double value = bf_read_decimal(mantissa) * pow(10, bf_read_decimal(exponent + (*exponent == '+')));
    return value <= 0x1p64 ? value : BF_UNKNOWN;
}

double bf_read_count(const char *text)
{
    if (!text)
        return BF_UNKNOWN;
    if (strpbrk(text, "eE"))
        return round(bf_read_scientific(text));
    const char *decimals = decimals_of(text);
    if (g_str_equal(decimals, "000000") || g_str_equal(decimals, "00") || g_str_equal(decimals, "0"))
        return read_with_decimals(text, decimals);
    return read_grouped(text, strlen(text));
}

double bf_read_decimal(const char *text)
{
    if (!text)
        return BF_UNKNOWN;
    const char *rest = text + strspn(text, digits);
    if (!*rest)
        return read_grouped(text, rest - text);
    return rest[1] && decimals_of(text) == rest + 1 && strlen(rest) < 32 ? read_with_decimals(text, rest + 1)
                                                                         : BF_UNKNOWN;
}

double bf_read_milliseconds(const char *text)
{
    const char *decimals = text ? decimals_of(text) : "";
    return strlen(decimals) == 2 || strlen(decimals) == 6 ? read_with_decimals(text, decimals) : BF_UNKNOWN;
}

double bf_read_duration(const char *text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"millis", 1e-3}, {"micros", 1e-6}, {"mins", 60}, {"secs", 1}, {"ms", 1e-3}, {"µs", 1e-6},
                 {"us", 1e-6},     {"h", 3600},      {"m", 60},    {"s", 1},    {"", 1}};
    if (!text || !*text)
        return BF_UNKNOWN;
    double seconds = 0;
    while (*text && bf_known(seconds)) {
        g_autofree char *number = g_strndup(text, strspn(text, "0123456789.,"));
        text += strlen(number);
        text += *text == ' ';
        if (*text == ':') {
            seconds = (seconds + bf_read_decimal(number)) * 60;
            text++;
            continue;
        }
        size_t unit = 0;
        while (g_ascii_strncasecmp(text, units[unit].name, strlen(units[unit].name)))
            unit++;
        seconds += bf_read_decimal(number) * units[unit].seconds;
        text += strlen(units[unit].name);
        text += *text == ' ';
    }
    return seconds;
}
