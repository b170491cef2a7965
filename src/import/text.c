#include "import/text.h"

#include "util/input.h"

#include <string.h>

GRegex *bf_pattern_new(const char *pattern)
{
    GRegex *regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_assert(regex);
    return regex;
}

GMatchInfo *bf_pattern_match(const GRegex *pattern, const char *text)
{
    GMatchInfo *match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        g_clear_pointer(&match, g_match_info_unref);
    return match;
}

char *bf_pattern_group(const GMatchInfo *match, const char *name)
{
    char *group = g_match_info_fetch_named(match, name);
    if (group && !*group)
        g_clear_pointer(&group, g_free);
    return group;
}

/* The ASCII character that stands for one beyond it, or 0. */
static char plain_form(gunichar character)
{
    if (character == 0x2018 || character == 0x2019 || character == 0x92 /* Windows-1252's apostrophe */)
        return '\'';
    if (character == 0x201C || character == 0x201D)
        return '"';
    return g_unichar_isspace(character) || character == 0x200B || character == 0xFEFF ? ' ' : 0;
}

static const char *skip_escape_sequence(const char *at, const char *end)
{
    for (at += 2; at < end && *at < '@'; at++) {
    }
    return at < end ? at + 1 : end;
}

static void append_plain(GString *line, const char *at, const char *end)
{
    while (at < end) {
        if (*at == '\033' && end - at > 1 && at[1] == '[') {
            at = skip_escape_sequence(at, end);
            continue;
        }
        const char *next = at + 1;
        char plain = g_ascii_iscntrl(*at) ? ' ' : *at;
        if (*at & 0x80) {
            /* A byte that is not UTF-8 is taken for Latin-1, where the no-break space has the same number. */
            gunichar character = g_utf8_get_char_validated(at, end - at);
            bool valid = g_unichar_validate(character);
            plain = plain_form(valid ? character : (guchar)*at);
            next = valid ? g_utf8_next_char(at) : next;
        }
        if (!plain)
            g_string_append_len(line, at, next - at);
        else if (plain != ' ' || (line->len && line->str[line->len - 1] != ' '))
            g_string_append_c(line, plain);
        at = next;
    }
}

static const char *skip_margin(const char *line, const GRegex *log_time)
{
    int end = 0;
    line += strspn(line, " >|`");
    if (*line == '[' || *line == '#' || g_str_has_prefix(line, "20") || (g_ascii_isupper(*line) && strchr(line, ':'))) {
        g_autoptr(GMatchInfo) match = bf_pattern_match(log_time, line);
        if (match)
            g_match_info_fetch_pos(match, 0, NULL, &end);
    }
    return line + end;
}

static GString *tidy_lines(const char *at, const char *end, const char *name, struct bf_error *err)
{
    g_autoptr(GRegex) log_time =
        bf_pattern_new("^(?:\\[?(?:\\d{4}-\\d\\d-\\d\\d[T ])?\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?Z?\\]? |\\[code\\] ?"
                       "|[a-z]{3} \\d\\d? \\d\\d:\\d\\d:\\d\\d [^ ]{1,64} [^ ]{1,64}:(?: |$)" /* syslog */
                       "|#\\d{1,4} \\d{1,6}\\.\\d{1,3}(?: |$))"); /* a step of docker build */
    g_autoptr(GString) text = g_string_sized_new(end - at + 1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (unsigned number = 1; at < end; number++) {
        const char *stop = at;
        while (stop < end && *stop && *stop != '\n' && *stop != '\r')
            stop++;
        if (stop - at > BF_IMPORT_MAX_LINE_BYTES) {
            bf_error_set(err, "line %u of %s is over the limit of 1 MB; cut the file down to the report", number, name);
            return NULL;
        }
        append_plain(g_string_truncate(line, 0), at, stop);
        g_string_append(text, skip_margin(g_strchomp(line->str), log_time));
        g_string_append_c(text, '\n');
        at = stop == end ? end : stop + 1 + (end - stop > 1 && stop[0] == '\r' && stop[1] == '\n');
    }
    return g_steal_pointer(&text);
}

GString *bf_text_tidy(const char *bytes, size_t size, const char *name, struct bf_error *err)
{
    if (size > BF_IMPORT_MAX_BYTES) {
        bf_error_set(err, "%s is over the limit of 64 MB; cut it down to the report", name);
        return NULL;
    }
    gsize length = 0;
    g_autofree char *converted = bf_input_from_utf16(bytes, size, &length);
    return converted ? tidy_lines(converted, converted + length, name, err)
                     : tidy_lines(bytes, bytes + size, name, err);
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
