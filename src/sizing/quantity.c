#include "sizing/quantity.h"

#include "util/figure.h"

#define NUMBER "(\\d+(?:[.,]\\d*)?|[.,]\\d+)"

static const struct {
    const char *pattern;
    double seconds;
} units[] = {
    {"ns|nsecs?|nanoseconds?", 1e-9},
    {"[u\u03bc]s|usecs?|microseconds?", 1e-6},
    {"ms|msecs?|milliseconds?", 1e-3},
    {"s|secs?|seconds?", 1},
    {"m|mins?|minutes?", 60},
    {"h|hrs?|hours?", 3600},
    {"d|days?", 86400},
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

static double unit_seconds(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (is(units[i].pattern, name))
            return units[i].seconds;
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
        double unit = unit_seconds(name);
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
    if (is("(.*[^\\d:])?[1-9]\\d{0,2},\\d{3}(\\D.*)?", text))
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
