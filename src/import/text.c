#include "import/text.h"

#include "util/input.h"

#include <string.h>

enum { MAX_LINE_BYTES = 1 << 20 };

const GRegex *bf_regex(const char *pattern)
{
    static GHashTable *compiled;
    if (!compiled)
        compiled = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(compiled, pattern))
        g_hash_table_insert(compiled, (char *)pattern, g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL));
    return g_hash_table_lookup(compiled, pattern);
}

GMatchInfo *bf_regex_match(const char *pattern, const char *text)
{
    GMatchInfo *match = NULL;
    if (!g_regex_match(bf_regex(pattern), text, 0, &match))
        g_clear_pointer(&match, g_match_info_unref);
    return match;
}

char *bf_regex_group(const GMatchInfo *match, const char *name)
{
    char *group = g_match_info_fetch_named(match, name);
    if (group && !*group)
        g_clear_pointer(&group, g_free);
    return group;
}

/* The ASCII character that stands for the one at `at`, or 0. */
static char plain_form(const char *at)
{
    if (!(*at & 0x80))
        return g_ascii_iscntrl(*at) ? ' ' : *at;
    const gunichar character = g_utf8_get_char(at);
    if (character == 0x2018 || character == 0x2019)
        return '\'';
    if (character == 0x201C || character == 0x201D)
        return '"';
    /* Between a report's words and digits, an 8-bit encoding has only no-break spaces and marks that group digits. The
     * exception is the micro sign, without which its time would pass for seconds. */
    if (character == g_utf8_get_char(BF_UNDECODABLE))
        return at[strlen(BF_UNDECODABLE)] == 's' && !g_ascii_isalpha(at[strlen(BF_UNDECODABLE "s")]) ? 0 : ' ';
    return g_unichar_isspace(character) || character == 0x200B || character == 0xFEFF ? ' ' : 0;
}

static void append_plain(GString *line, const char *at, const char *end)
{
    for (; at < end; at = g_utf8_next_char(at)) {
        const char plain = plain_form(at);
        if (at[0] == '\033' && at[1] == '[')
            at += 2 + strspn(at + 2, G_CSET_DIGITS ";:<=>? "); /* to the letter that ends a terminal's escape code */
        else if (!plain)
            g_string_append_unichar(line, g_utf8_get_char(at));
        else if (plain != ' ' || (line->len && line->str[line->len - 1] != ' '))
            g_string_append_c(line, plain);
    }
}

static const char *skip_margin(const char *line)
{
    static const char log_time[] =
        "^(?:\\[?(?:\\d{4}-\\d\\d-\\d\\d[T ])?\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?Z?\\]? |\\[code\\] ?"
        "|[a-z]{3} \\d\\d? \\d\\d:\\d\\d:\\d\\d [^ ]{1,64} [^ ]{1,64}:(?: |$)" /* syslog */
        "|#\\d{1,4} \\d{1,6}\\.\\d{1,3}(?: |$))";                              /* a step of docker build */
    int end = 0;
    line += strspn(line, " >|`");
    if (*line == '[' || *line == '#' || g_str_has_prefix(line, "20") || (g_ascii_isupper(*line) && strchr(line, ':'))) {
        g_autoptr(GMatchInfo) match = bf_regex_match(log_time, line);
        if (match)
            g_match_info_fetch_pos(match, 0, NULL, &end);
    }
    return line + end;
}

GString *bf_import_clean_text(const GString *decoded, const char *name, struct bf_error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    const char *at = decoded->str;
    for (unsigned number = 1; at < decoded->str + decoded->len; number++) {
        const char *end = at + strcspn(at, "\r\n"); /* or at a null character */
        append_plain(g_string_truncate(line, 0), at, end);
        if (line->len > MAX_LINE_BYTES) {
            bf_error_set(err, "line %u of %s is over the limit of 1 MB; cut the file down to the report", number, name);
            return NULL;
        }
        g_string_append(text, skip_margin(g_strchomp(line->str)));
        g_string_append_c(text, '\n');
        at = end + 1 + (end[0] == '\r' && end[1] == '\n');
    }
    return g_steal_pointer(&text);
}

bool bf_line_next(struct bf_line *line)
{
    g_clear_pointer(&line->text, g_free);
    while (!line->text && line->next < line->source->len) {
        const char *start = line->source->str + line->next;
        size_t length = (const char *)memchr(start, '\n', line->source->len - line->next) - start;
        line->text = length ? g_strndup(start, length) : NULL;
        line->next += length + 1;
        line->number++;
    }
    return line->text;
}

double bf_import_scientific(const char *text)
{
    const double number = bf_number_decimal(text);
    return strcspn(text, "eE") >= strlen("1.234") && number <= 0x1p64 ? number : BF_UNKNOWN;
}

double bf_import_with_unit(const char *text, const struct bf_unit *units)
{
    g_autofree char *number = g_strndup(text, strspn(text, G_CSET_DIGITS ".,"));
    const char *unit = text + strlen(number);
    const double amount = bf_number_decimal(number) * bf_unit_size(units, unit + strspn(unit, " "));
    return amount <= 0x1p64 ? amount : BF_UNKNOWN;
}

double bf_import_fixed_point(const char *text, size_t decimals)
{
    const char *mark = strlen(text) > decimals ? text + strlen(text) - decimals - 1 : "";
    return *mark == '.' || *mark == ',' ? bf_number_read(text, *mark) : BF_UNKNOWN;
}

double bf_import_count(const char *text)
{
    if (!text)
        return BF_UNKNOWN;
    double count = bf_number_read(text, 0);
    /* Spreadsheets and perf's JSON give a count one, two or six zeros for decimals. */
    for (const size_t *decimals = (const size_t[]){1, 2, 6, 0}; *decimals && !bf_known(count); decimals++)
        count = bf_import_fixed_point(text, *decimals);
    if (strpbrk(text, "eE"))
        count = round(bf_import_scientific(text));
    return count == floor(count) && count <= 0x1p64 ? count : BF_UNKNOWN;
}
