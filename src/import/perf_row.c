#include "import/perf_row.h"

#include "import/number.h"
#include "import/text.h"

#include <string.h>

/* Text is CSV whose separator is a space. Where a comma is also the decimal mark, the unit or the event's name still
 * shows where the value ends. */
#define SEPARATOR "(?: ?[,;|:] ?| )"
#define SAME_SEPARATOR " ?\\1 ?"
#define EXPONENT "(?:e\\+?\\d\\d?)?"
#define KEY_EVENT "(?:\\w{1,40}/)?(?:instructions|inst_retired|cycles|task-clock)(?![\\w.-])"
#define MACHINE_PART "CPU\\d{1,5}|[SN]\\d{1,5}(?:-[A-Z0-9]{1,8}){0,5}" SEPARATOR "\\d{1,5}"
#define ABSENT "<not (?:counted|supported)>"
#define UNIT_AND_EVENT                                                                                                 \
    "(?:" SEPARATOR "?\\(?(?<unit>msec|ms|ns)\\b\\)?)?(?<gap>" SEPARATOR "{1,2}+)"                                     \
    "(?<event>[a-z][\\w.=/-]{0,100}+(?::[a-z][\\w/]{0,40}+){0,3}+)"                                                    \
    "(?: \\[(?<pmu>[a-z]\\w{0,40}+)\\])?(?<rest>.*)"

enum pattern { PERF_ROW, LABELLED_ROW, CSV_TAIL, SHARE, UTILIZED, JSON_PAIR, MANGLED_TEXT, MANGLED_CSV, PATTERN_COUNT };
static const char *const patterns[PATTERN_COUNT] = {
    [PERF_ROW] = "^(?:(?:(?<stamp>\\d{1,9}\\.\\d{9})|summary)" SEPARATOR ")?"
                 "(?:(?:(?<cpu>" MACHINE_PART ")|(?<place>.{1,24}?-\\d{1,9}))" SEPARATOR ")??"
                 "(?<value>" ABSENT "|" BF_COUNT_PATTERN EXPONENT ")" UNIT_AND_EVENT,
    [LABELLED_ROW] = "^(?:(?<place>[^#]{0,60}?\\d) )?(?<value>\\d(?:\\d|[.,](?=\\d)){0,40}+)" UNIT_AND_EVENT,
    [CSV_TAIL] = "^(?=(?| ?([,;|:])|( )))(?:" SAME_SEPARATOR "(?<cgroup>[a-z/][^ ,;|]{0,200}+))?"
                 "(?:" SAME_SEPARATOR BF_DECIMAL_PATTERN "%)?" SAME_SEPARATOR
                 "(?<ran>\\d(?:\\d|(?!\\1)[.,' ](?=\\d)){0,40}+" EXPONENT ")" SAME_SEPARATOR
                 "(?<share>\\d{1,3}+(?:[.,]\\d\\d?\\b)?)",
    [SHARE] = "[(\\[](?:scaled from)? ?(?<share>" BF_DECIMAL_PATTERN ") ?% ?[)\\]]",
    [UTILIZED] = "# ?(?<cpus>" BF_DECIMAL_PATTERN ") CPUs",
    [JSON_PAIR] = "\"([\\w-]{1,20})\" ?: ?(?|\"([^\"]{0,200}+)\"|(" BF_DECIMAL_PATTERN EXPONENT "))",
    [MANGLED_TEXT] = "^(?:[^#]{0,120}?(?:[\\d>;*`.]|\\d ?[kMGB]) (?:msec )?)?" KEY_EVENT "(?![ ,][a-z]|: )",
    [MANGLED_CSV] = "^.{0,120}?[,;][^,;]{0,16}[,;] ?" KEY_EVENT "[:/a-z]{0,8}[,;] ?\\d",
};

struct bf_row_reader {
    GRegex *patterns[PATTERN_COUNT];
};

struct bf_row_reader *bf_row_reader_new(void)
{
    struct bf_row_reader *reader = g_new(struct bf_row_reader, 1);
    for (int i = 0; i < PATTERN_COUNT; i++)
        reader->patterns[i] = bf_pattern_new(patterns[i]);
    return reader;
}

void bf_row_reader_free(struct bf_row_reader *reader)
{
    for (int i = 0; i < PATTERN_COUNT; i++)
        g_regex_unref(reader->patterns[i]);
    g_free(reader);
}

static double decimal_group(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = match ? bf_pattern_group(match, name) : NULL;
    return bf_read_decimal(text);
}

static double read_clock(const char *value, bool labelled_ms, bool json, struct bf_perf_row *row)
{
    if (labelled_ms && strpbrk(value, "eE"))
        return bf_read_scientific(value) / 1e3;
    double milliseconds = bf_read_milliseconds(value), count = bf_read_count(value);
    /* JSON gives nanoseconds six decimals too. */
    if (bf_known(milliseconds) && (labelled_ms || !json || !bf_known(count)))
        return milliseconds / 1e3;
    /* A spreadsheet drops trailing zeros. */
    if (labelled_ms && !bf_known(count))
        return bf_read_decimal(value) / 1e3;
    row->unit_in_doubt = labelled_ms;
    return count / 1e9;
}

static enum bf_row_kind read_count(const char *event, const char *value, const char *unit, bool json,
                                   struct bf_perf_row *row)
{
    if (!bf_event_name_read(event, &row->name))
        return bf_event_name_is_raw(event) ? BF_RAW_ROW : BF_OTHER_ROW;
    enum bf_event_kind kind = bf_import_events[row->name.event].kind;
    row->distinctive |= kind == BF_EVENT_CLOCK || *value == '<' || strpbrk(event, ":/_") || bf_known(row->stamp) ||
                        bf_known(row->share) || row->system_wide;
    if (!g_ascii_strcasecmp(value, "<not counted>")) {
        /* perf says this of a user or system time of 0. */
        row->state = kind == BF_EVENT_NANOSECONDS ? BF_ROW_COUNTED : BF_ROW_NOT_COUNTED;
        row->value = 0;
    } else if (!g_ascii_strcasecmp(value, "<not supported>")) {
        row->state = BF_ROW_NOT_SUPPORTED;
    } else {
        bool labelled_ms = unit && g_ascii_tolower(*unit) == 'm';
        row->value = kind == BF_EVENT_CLOCK || (kind == BF_EVENT_NANOSECONDS && labelled_ms)
                         ? read_clock(value, labelled_ms, json, row)
                         : bf_read_count(value) / (kind == BF_EVENT_NANOSECONDS ? 1e9 : 1);
        row->state = bf_known(row->value) ? BF_ROW_COUNTED : BF_ROW_UNREADABLE;
    }
    return BF_KNOWN_ROW;
}

void bf_row_read_remarks(const struct bf_row_reader *reader, const char *remarks, struct bf_perf_row *row)
{
    if (!bf_known(row->share) && strchr(remarks, '%')) {
        g_autoptr(GMatchInfo) match = bf_pattern_match(reader->patterns[SHARE], remarks);
        row->share = decimal_group(match, "share") / 100;
    }
    if (!bf_known(row->cpus_utilized) && strstr(remarks, "CPUs")) {
        g_autoptr(GMatchInfo) match = bf_pattern_match(reader->patterns[UTILIZED], remarks);
        row->cpus_utilized = decimal_group(match, "cpus");
    }
}

/* False if words follow the event's name, as in a program's own "48,000 instructions emulated". */
static bool read_rest(const struct bf_row_reader *reader, const char *rest, bool system_wide, struct bf_perf_row *row)
{
    g_autoptr(GMatchInfo) tail = bf_pattern_match(reader->patterns[CSV_TAIL], rest);
    if (tail) {
        g_autofree char *cgroup = bf_pattern_group(tail, "cgroup"), *ran = bf_pattern_group(tail, "ran");
        if (cgroup && *rest == ' ')
            return false;
        g_strlcat(row->place, cgroup ? cgroup : "", sizeof row->place);
        row->run_seconds = bf_read_count(ran) / 1e9;
        row->share = decimal_group(tail, "share") / 100;
        return true;
    }
    bf_row_read_remarks(reader, rest, row);
    rest += strspn(rest, " ,;|:");
    row->distinctive |= *rest == '#';
    if (!g_ascii_isalpha(*rest) && *rest != '/')
        return true;
    g_autofree char *cgroup = g_strndup(rest, strcspn(rest, " "));
    g_strlcat(row->place, cgroup, sizeof row->place);
    return system_wide;
}

static enum bf_row_kind read_columns(const struct bf_row_reader *reader, const GMatchInfo *match, bool system_wide,
                                     struct bf_perf_row *row)
{
    g_autofree char *cpu = bf_pattern_group(match, "cpu"), *place = bf_pattern_group(match, "place");
    g_autofree char *value = bf_pattern_group(match, "value"), *unit = bf_pattern_group(match, "unit");
    g_autofree char *gap = bf_pattern_group(match, "gap"), *event = bf_pattern_group(match, "event");
    g_autofree char *pmu = bf_pattern_group(match, "pmu"), *rest = g_match_info_fetch_named(match, "rest");
    g_strlcpy(row->place, cpu ? cpu : place ? place : "", sizeof row->place);
    row->system_wide = cpu;
    row->stamp = decimal_group(match, "stamp");
    row->distinctive = gap[0] == gap[1];
    if (!read_rest(reader, rest, system_wide, row))
        return BF_NO_ROW;
    /* --no-merge prints "cycles [armv8_cortex_a53]". */
    g_autofree char *name = pmu ? g_strdup_printf("%s/%s/", pmu, event) : g_strdup(event);
    return read_count(name, value, g_str_has_prefix(rest, " (msec)") ? "msec" : unit, false, row);
}

/* A decimal-comma locale makes perf's JSON invalid, so this looks for keys and does not parse it. */
static enum bf_row_kind read_json(const struct bf_row_reader *reader, const char *line, struct bf_perf_row *row)
{
    static const char *const machine_parts[] = {"cpu", "core", "cache", "cluster", "die", "socket", "node", NULL};
    g_autoptr(GHashTable) pairs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GMatchInfo) match = bf_pattern_match(reader->patterns[JSON_PAIR], line);
    for (bool more = match; more && g_hash_table_size(pairs) < 64; more = g_match_info_next(match, NULL)) {
        char *key = g_match_info_fetch(match, 1), *text = g_match_info_fetch(match, 2);
        bool machine_part = g_strv_contains(machine_parts, key);
        if (machine_part || g_str_equal(key, "thread") || g_str_equal(key, "cgroup"))
            g_strlcat(row->place, text, sizeof row->place);
        row->system_wide |= machine_part;
        g_hash_table_insert(pairs, key, text);
    }
    const char *event = g_hash_table_lookup(pairs, "event"), *value = g_hash_table_lookup(pairs, "counter-value");
    row->stamp = bf_read_decimal(g_hash_table_lookup(pairs, "interval"));
    row->share = bf_read_decimal(g_hash_table_lookup(pairs, "pcnt-running")) / 100;
    row->run_seconds = bf_read_count(g_hash_table_lookup(pairs, "event-runtime")) / 1e9;
    row->distinctive = true;
    return event && value ? read_count(event, value, g_hash_table_lookup(pairs, "unit"), true, row) : BF_NO_ROW;
}

/* As a spreadsheet saves CSV. A quoted comma that groups digits becomes a mark that cannot pass for a separator. */
static char *without_quotes(const char *line)
{
    char *copy = g_strdup(line), *end = copy;
    for (bool quoted = false; *line; line++) {
        if (*line == '"')
            quoted = !quoted;
        else
            *end++ = quoted && *line == ',' && strspn(line + 1, "0123456789") == 3 ? '\'' : *line;
    }
    *end = '\0';
    return copy;
}

enum bf_row_kind bf_row_read(const struct bf_row_reader *reader, const char *line, bool labelled, bool system_wide,
                             struct bf_perf_row *row)
{
    *row = (struct bf_perf_row){.value = BF_UNKNOWN,
                                .stamp = BF_UNKNOWN,
                                .share = BF_UNKNOWN,
                                .run_seconds = BF_UNKNOWN,
                                .cpus_utilized = BF_UNKNOWN};
    if (strstr(line, "\"counter-value\""))
        return read_json(reader, line, row);
    if (strlen(line) < strlen("1 r08") || !strpbrk(line, "0123456789<"))
        return BF_NO_ROW;
    g_autofree char *bare = without_quotes(line);
    g_autoptr(GMatchInfo) match = bf_pattern_match(reader->patterns[labelled ? LABELLED_ROW : PERF_ROW], bare);
    enum bf_row_kind kind = match ? read_columns(reader, match, system_wide, row) : BF_NO_ROW;
    if (kind == BF_KNOWN_ROW || kind == BF_RAW_ROW ||
        (!strstr(bare, "inst") && !strstr(bare, "cycles") && !strstr(bare, "task-clock")))
        return kind;
    if (g_regex_match(reader->patterns[MANGLED_CSV], bare, 0, NULL))
        return BF_MANGLED_CSV_ROW;
    return kind == BF_NO_ROW && g_regex_match(reader->patterns[MANGLED_TEXT], bare, 0, NULL) ? BF_MANGLED_TEXT_ROW
                                                                                             : kind;
}
