#include "util/quantity.h"

#include "util/figure.h"

#define NUMBER "(\\d+(?:[.,]\\d*)?|[.,]\\d+)"
#define THOUSANDS_OR_DECIMALS "[1-9]\\d{0,2},\\d{3}"
#define MILLISECONDS "(?:ms|msecs?|milliseconds?)"
#define SECONDS "(?:s|secs?|seconds?)"
#define MINUTES "(?:m|mins?|minutes?)"
#define HOURS "(?:h|hrs?|hours?)"
#define DAYS "(?:d|days?)"
/* "/", "per" or "frames per". Only a plural passes for what is counted, since "M" or "million" would change the figure.
 */
#define PER "(?:\\pL{2,}s\\s*)?(?:/|per\\s)\\s*"

struct unit {
    const char *pattern;
    double size;
};

static const struct unit durations[] = {
    {"ns|nsecs?|nanoseconds?", 1e-9},
    {"[u\u03bc]s|usecs?|microseconds?", 1e-6},
    {MILLISECONDS, 1e-3},
    {SECONDS, 1},
    {MINUTES, 60},
    {HOURS, 3600},
    {DAYS, 86400},
};

static bool is(const char *pattern, const char *text)
{
    g_autofree char *whole = g_strdup_printf("^(?:%s)\\z", pattern);
    return g_regex_match_simple(whole, text, G_REGEX_CASELESS, 0);
}

/* Turns no-break spaces into plain ones, and the micro sign into mu. */
static char *normalized(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_strstrip(g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC));
}

static double read_number(const char *text)
{
    g_autofree char *with_point = g_strdelimit(g_strdup(text), ",", '.');
    return g_ascii_strtod(with_point, NULL);
}

static double unit_size(const char *name, const struct unit *units, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is(units[i].pattern, name))
            return units[i].size;
    return BF_UNKNOWN;
}

/* Numbers with units, largest unit first. Unknown if `text` is anything else. */
static double sum_of_terms(const char *text)
{
    g_autoptr(GRegex) term = g_regex_new("\\G\\s*" NUMBER "\\s*(\\pL+)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    double sum = 0, previous_unit = INFINITY;
    int end = 0;
    for (g_regex_match(term, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 1);
        g_autofree char *name = g_match_info_fetch(match, 2);
        double unit = unit_size(name, durations, G_N_ELEMENTS(durations));
        if (!bf_known(unit) || unit >= previous_unit)
            return BF_UNKNOWN;
        sum += read_number(number) * unit;
        previous_unit = unit;
        g_match_info_fetch_pos(match, 0, NULL, &end);
    }
    return end > 0 && !text[end] ? sum : BF_UNKNOWN;
}

static double clock_time(const char *text)
{
    if (!is("\\d+:[0-5]\\d:[0-5]\\d([.,]\\d+)?", text))
        return BF_UNKNOWN;
    g_auto(GStrv) parts = g_strsplit(text, ":", 3);
    return 3600 * read_number(parts[0]) + 60 * read_number(parts[1]) + read_number(parts[2]);
}

static const char *why_ambiguous(const char *text)
{
    if (is("(.*[^\\d:])?" THOUSANDS_OR_DECIMALS "(\\D.*)?", text))
        return "its comma could mark thousands or decimals; leave it out, or write a point";
    if (is("\\d+:\\d\\d", text))
        return "it could be minutes or hours; write it with units, as in 1m30s or 1h30m";
    if (is("(.*\\pL\\s*)?" NUMBER, text) && g_ascii_isdigit(text[0]))
        return "a number has no unit; add one, as in 250ms, 1.5s or 2m30s";
    return NULL;
}

int bf_parse_duration(const char *option, const char *text, double *seconds, struct bf_error *err)
{
    g_autofree char *plain = normalized(text);
    const char *ambiguity = why_ambiguous(plain);
    if (ambiguity)
        return bf_error_set(err, "%s '%s' is an ambiguous duration: %s", option, text, ambiguity);
    double value = strchr(plain, ':') ? clock_time(plain) : sum_of_terms(plain);
    if (!bf_known(value))
        return bf_error_set(err, "%s '%s' is not a duration; write one such as 250ms, 1.5s or 2m30s", option, text);
    if (value < 1e-9 || value > 1e9)
        return bf_error_set(err, "%s '%s' is out of range; give a duration from 1ns to 10000d", option, text);
    *seconds = value;
    return 0;
}

int bf_parse_percent(const char *option, const char *text, double *fraction, struct bf_error *err)
{
    g_autofree char *plain = normalized(text);
    double percent = is(NUMBER "\\s*%?", plain) ? read_number(plain) : BF_UNKNOWN;
    if (!bf_known(percent) || percent >= 100)
        return bf_error_set(err, "%s '%s' is not a percentage below 100; write one such as 30%%", option, text);
    if (percent > 0 && percent < 1 && !strchr(plain, '%'))
        return bf_error_set(err, "%s '%s' could be a fraction or a percentage; write %g%% or %g%%", option, text,
                            100 * percent, percent);
    *fraction = percent / 100;
    return 0;
}

/* A number and one of `choices`, as that many of the unit's size. Unknown if `text` is anything else. */
static double amount(const char *text, const struct unit *choices, size_t count)
{
    g_autofree char *plain = normalized(text);
    size_t digits = strspn(plain, "0123456789.,");
    g_autofree char *number = g_strndup(plain, digits);
    if (!is(NUMBER, number) || is(THOUSANDS_OR_DECIMALS, number))
        return BF_UNKNOWN;
    double value = read_number(number) * unit_size(g_strchug(plain + digits), choices, count);
    return value > 0 && value < 1e15 ? value : BF_UNKNOWN;
}

int bf_parse_rate(const char *option, const char *text, double *per_second, struct bf_error *err)
{
    static const struct unit rates[] = {
        {"hz|fps|" PER SECONDS, 1}, {"khz|k\\s*" PER SECONDS, 1e3}, {PER MILLISECONDS, 1e3},
        {PER MINUTES, 1 / 60.0},    {PER HOURS, 1 / 3600.0},        {PER DAYS, 1 / 86400.0},
    };
    *per_second = amount(text, rates, G_N_ELEMENTS(rates));
    if (!bf_known(*per_second))
        return bf_error_set(err, "%s '%s' is not a rate; write one such as 30/s, 1500/min, 25fps or 48kHz", option,
                            text);
    return 0;
}

int bf_parse_count(const char *option, const char *text, double most, double *count, struct bf_error *err)
{
    g_autofree char *plain = normalized(text);
    g_autoptr(GString) digits = g_string_new(NULL);
    for (const char *at = plain; *at; at++)
        if (g_ascii_isdigit(*at))
            g_string_append_c(digits, *at);
    *count = is("\\d+|[1-9]\\d{0,2}([, _']\\d{3})+", plain) ? read_number(digits->str) : 0;
    if (*count < 1 || *count > most)
        return bf_error_set(err, "%s '%s' is not a count; write a whole number from 1 to %.0f", option, text, most);
    return 0;
}

int bf_parse_ram(const char *option, const char *text, double *bytes, struct bf_error *err)
{
    static const struct unit sizes[] = {{"m(i?b)?", 0x1p20}, {"g(i?b)?", 0x1p30}};
    *bytes = amount(text, sizes, G_N_ELEMENTS(sizes));
    if (!bf_known(*bytes))
        return bf_error_set(err, "%s '%s' is not a size; write one such as 512MB or 2GB", option, text);
    return 0;
}

int bf_parse_price(const char *option, const char *text, double *usd, struct bf_error *err)
{
    *usd = amount(text + (text[0] == '$'), &(struct unit){"|\\$|usd", 1}, 1);
    if (!bf_known(*usd))
        return bf_error_set(err, "%s '%s' is not a price; write US dollars, such as 50", option, text);
    return 0;
}

int bf_parse_sustained_clock(const char *option, const char *text, struct bf_sustained_clock *clock,
                             struct bf_error *err)
{
    static const struct unit clocks[] = {{"|m|mhz", 1}, {"g|ghz", 1e3}};
    *clock = (struct bf_sustained_clock){.share_of_stock = amount(text, &(struct unit){"%", 0.01}, 1),
                                         .mhz = amount(text, clocks, G_N_ELEMENTS(clocks))};
    if (clock->share_of_stock <= 1 || clock->mhz > 100)
        return 0;
    return bf_error_set(err,
                        "%s '%s' is neither a share of the stock clock nor a clock over %d MHz; write one such "
                        "as 80%% or 1.2GHz",
                        option, text, 100);
}
