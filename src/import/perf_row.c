#include "import/perf_row.h"

#include "import/text.h"

#include <cJSON.h>
#include <csv.h>
#include <string.h>

/* Text is CSV whose separator is a space. Where a comma is also the decimal mark, the unit or the event's name still
 * shows where the value ends. */
#define SEPARATOR "(?: ?[,;|:] ?| )"
#define SAME_SEPARATOR " ?\\1 ?"
#define EXPONENT "(?:e\\+?\\d\\d?)?"
#define KEY_EVENT "(?:\\w{1,40}/)?(?:instructions|inst_retired|cycles|task-clock)(?![\\w.-])"
#define MACHINE_PART "CPU\\d{1,5}|[SN]\\d{1,5}(?:-[A-Z0-9]{1,8}){0,5}" SEPARATOR "\\d{1,5}"
#define JSON_VALUE_KEY "\"counter-value\""
#define ABSENT "<not (?:counted|supported)>"
#define UNIT_AND_EVENT                                                                                                 \
    "(?:" SEPARATOR "?\\(?(?<unit>msec|ms|ns)\\b\\)?)?(?<gap>" SEPARATOR "{1,2}+)"                                     \
    "(?<event>[a-z][\\w.=/-]{0,100}+(?::[a-z][\\w/]{0,40}+){0,3}+)"                                                    \
    "(?: \\[(?<pmu>[a-z]\\w{0,40}+)\\])?(?<rest>.*)"

static const char plain_row[] = "^(?:(?:(?<timestamp>\\d{1,9}\\.\\d{9})|summary)" SEPARATOR ")?"
                                "(?:(?:(?<cpu>" MACHINE_PART ")|(?<place>.{1,24}?-\\d{1,9}))" SEPARATOR ")??"
                                "(?<value>" ABSENT "|" BF_COUNT_PATTERN EXPONENT ")" UNIT_AND_EVENT;
static const char labelled_row[] =
    "^(?:(?<place>[^#]{0,60}?\\d) )?(?<value>\\d(?:\\d|[.,](?=\\d)){0,40}+)" UNIT_AND_EVENT;
static const char csv_tail[] = "^(?=(?| ?([,;|:])|( )))(?:" SAME_SEPARATOR "(?<cgroup>[a-z/][^ ,;|]{0,200}+))?"
                               "(?:" SAME_SEPARATOR BF_DECIMAL_PATTERN "%)?" SAME_SEPARATOR
                               "(?<ran>\\d(?:\\d|(?!\\1)[.,' ](?=\\d)){0,40}+" EXPONENT ")" SAME_SEPARATOR
                               "(?<share>\\d{1,3}+(?:[.,]\\d\\d?\\b)?)";
static const char share_remark[] = "[(\\[](?:scaled from)? ?(?<share>" BF_DECIMAL_PATTERN ") ?% ?[)\\]]";
static const char cpus_remark[] = "# ?(?<cpus>" BF_DECIMAL_PATTERN ") CPUs";
#define MISS_RATE "% ?(?:l1d|llc)_miss_rate"
static const char rate_remark[] =
    "^(?:.{0,300}?#|" SEPARATOR ") ?(?<rate>" BF_DECIMAL_PATTERN ")" SEPARATOR "?" MISS_RATE;
static const char json_decimal_comma[] = "\" ?: ?-?\\d++\\K,(?=\\d)";
static const char json_rate_unit[] = "^" MISS_RATE;
static const char json_nan[] = "\" ?: ?\\K-?(?:nan|inf)\\b";
static const char malformed_text[] =
    "^(?:[^#]{0,120}?(?:[\\d>;*`.]|\\d ?[kMGB]) (?:msec )?)?" KEY_EVENT "(?![ ,][a-z]|: )";
static const char malformed_csv[] = "^.{0,120}?[,;][^,;]{0,16}[,;] ?" KEY_EVENT "[:/a-z]{0,8}[,;] ?\\d";

static double decimal_group(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = match ? bf_regex_group(match, name) : NULL;
    return bf_number_decimal(text);
}

static double read_clock(const char *value, bool labelled_ms, bool json, struct bf_perf_row *row)
{
    if (labelled_ms && strpbrk(value, "eE"))
        return bf_import_scientific(value) / 1e3;
    /* perf gives milliseconds two or six decimals. */
    double milliseconds = bf_known_or(bf_import_fixed_point(value, 2), bf_import_fixed_point(value, 6));
    double count = bf_import_count(value);
    /* JSON gives nanoseconds six decimals too. */
    if (bf_known(milliseconds) && (labelled_ms || !json || !bf_known(count)))
        return milliseconds / 1e3;
    /* A spreadsheet drops trailing zeros. */
    if (labelled_ms && !bf_known(count))
        return bf_number_decimal(value) / 1e3;
    row->unit_is_ambiguous = labelled_ms;
    return count / 1e9;
}

static enum bf_perf_row_kind read_count(const char *event, const char *value, const char *unit, bool json,
                                        struct bf_perf_row *row)
{
    if (!bf_event_name_read(event, &row->name))
        return bf_event_name_is_raw(event) ? BF_RAW_ROW : BF_OTHER_ROW;
    enum bf_event_kind kind = bf_perf_events[row->name.event].kind;
    row->surely_perf |= kind == BF_EVENT_CLOCK || *value == '<' || strpbrk(event, ":/_") || bf_known(row->timestamp) ||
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
                         : bf_import_count(value) / (kind == BF_EVENT_NANOSECONDS ? 1e9 : 1);
        row->state = bf_known(row->value) ? BF_ROW_COUNTED : BF_ROW_UNREADABLE;
    }
    return BF_KNOWN_ROW;
}

static void read_miss_rate(const char *remarks, struct bf_perf_row *row)
{
    g_autoptr(GMatchInfo) rate = strchr(remarks, '%') ? bf_regex_match(rate_remark, remarks) : NULL;
    row->miss_rate = bf_known_or(row->miss_rate, decimal_group(rate, "rate") / 100);
}

static void set_cgroup(const char *name, struct bf_perf_row *row)
{
    g_strlcpy(row->cgroup, name ? name : "", sizeof row->cgroup);
    g_strlcat(row->place, row->cgroup, sizeof row->place);
}

void bf_perf_row_read_remarks(const char *remarks, struct bf_perf_row *row)
{
    read_miss_rate(remarks, row);
    g_autoptr(GMatchInfo) share = strchr(remarks, '%') ? bf_regex_match(share_remark, remarks) : NULL;
    g_autoptr(GMatchInfo) cpus = strstr(remarks, "CPUs") ? bf_regex_match(cpus_remark, remarks) : NULL;
    row->share = bf_known_or(row->share, decimal_group(share, "share") / 100);
    row->cpus_utilized = bf_known_or(row->cpus_utilized, decimal_group(cpus, "cpus"));
}

/* False if words follow the event's name, as in a program's own "48,000 instructions emulated". */
static bool read_rest(const char *rest, bool system_wide, struct bf_perf_row *row)
{
    g_autoptr(GMatchInfo) tail = bf_regex_match(csv_tail, rest);
    if (tail) {
        g_autofree char *cgroup = bf_regex_group(tail, "cgroup"), *ran = bf_regex_group(tail, "ran");
        if (cgroup && *rest == ' ')
            return false;
        set_cgroup(cgroup, row);
        int end = 0;
        g_match_info_fetch_pos(tail, 0, NULL, &end);
        read_miss_rate(rest + end, row);
        row->run_seconds = bf_import_count(ran) / 1e9;
        row->share = decimal_group(tail, "share") / 100;
        return true;
    }
    bf_perf_row_read_remarks(rest, row);
    rest += strspn(rest, " ,;|:");
    row->surely_perf |= *rest == '#';
    if (!g_ascii_isalpha(*rest) && *rest != '/' && !(system_wide && g_ascii_isdigit(*rest)))
        return true;
    g_autofree char *cgroup = g_strndup(rest, strcspn(rest, " "));
    set_cgroup(cgroup, row);
    return system_wide;
}

static enum bf_perf_row_kind read_columns(const GMatchInfo *match, bool system_wide, struct bf_perf_row *row)
{
    g_autofree char *cpu = bf_regex_group(match, "cpu"), *place = bf_regex_group(match, "place");
    g_autofree char *value = bf_regex_group(match, "value"), *unit = bf_regex_group(match, "unit");
    g_autofree char *gap = bf_regex_group(match, "gap"), *event = bf_regex_group(match, "event");
    g_autofree char *pmu = bf_regex_group(match, "pmu"), *rest = g_match_info_fetch_named(match, "rest");
    g_strlcpy(row->place, cpu ? cpu : place ? place : "", sizeof row->place);
    row->system_wide = cpu;
    row->timestamp = decimal_group(match, "timestamp");
    row->surely_perf = gap[0] == gap[1];
    if (!read_rest(rest, system_wide, row))
        return BF_NO_ROW;
    /* --no-merge prints "cycles [armv8_cortex_a53]". */
    g_autofree char *name = pmu ? g_strdup_printf("%s/%s/", pmu, event) : g_strdup(event);
    return read_count(name, value, g_str_has_prefix(rest, " (msec)") ? "msec" : unit, false, row);
}

/* perf prints its JSON with printf: numbers may have a decimal comma or be nan, and some releases end a row with a
 * comma or without its brace. NULL unless that is all that is wrong, and the line has one row. */
static cJSON *parse_json(const char *line)
{
    g_autofree char *points = g_regex_replace_literal(bf_regex(json_decimal_comma), line, -1, 0, ".", 0, NULL);
    g_autofree char *numbers = g_regex_replace_literal(bf_regex(json_nan), points, -1, 0, "null", 0, NULL);
    int length = (int)strlen(numbers);
    while (length && strchr(" ,}", numbers[length - 1]))
        length--;
    g_autofree char *closed = g_strdup_printf("%.*s}", length, numbers);
    return strstr(strstr(line, JSON_VALUE_KEY) + 1, JSON_VALUE_KEY) ? NULL : cJSON_Parse(closed);
}

/* perf quotes some numbers and not others. Those that it quotes have six decimals. */
static char *json_text(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItem(object, key);
    return cJSON_IsNumber(item) ? g_strdup_printf("%f", item->valuedouble) : g_strdup(cJSON_GetStringValue(item));
}

static double json_number(const cJSON *object, const char *key)
{
    g_autofree char *text = json_text(object, key);
    return bf_number_decimal(text) <= 0x1p64 ? bf_number_decimal(text) : BF_UNKNOWN;
}

static enum bf_perf_row_kind read_json(const char *line, struct bf_perf_row *row)
{
    static const char *const places[] = {"thread", "cpu", "core", "cache", "cluster", "die", "socket", "node"};
    cJSON *object = parse_json(line);
    if (!object)
        return BF_MALFORMED_DATA_ROW;
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *place = json_text(object, places[i]);
        g_strlcat(row->place, place ? place : "", sizeof row->place);
        row->system_wide |= place && i > 0; /* all but a thread are parts of the machine */
    }
    g_autofree char *cgroup = json_text(object, "cgroup"), *metric = json_text(object, "metric-unit");
    set_cgroup(cgroup, row);
    if (metric && g_regex_match(bf_regex(json_rate_unit), metric, 0, NULL))
        row->miss_rate = json_number(object, "metric-value") / 100;
    g_autofree char *event = json_text(object, "event"), *value = json_text(object, "counter-value");
    g_autofree char *unit = json_text(object, "unit");
    row->timestamp = json_number(object, "interval");
    row->share = json_number(object, "pcnt-running") / 100;
    row->run_seconds = json_number(object, "event-runtime") / 1e9;
    row->surely_perf = true;
    cJSON_Delete(object);
    return event && value ? read_count(event, value, unit, true, row) : BF_NO_ROW;
}

/* Ends the cell with a newline. A comma that groups digits becomes a mark that cannot pass for a separator. */
static void append_cell(void *cell, size_t length G_GNUC_UNUSED, void *line)
{
    for (char *comma = cell; (comma = strchr(comma, ',')); comma++)
        *comma = strspn(comma + 1, G_CSET_DIGITS) == 3 ? '\'' : ',';
    g_string_append_printf(line, "%s\n", (char *)cell);
}

/* A spreadsheet quotes cells. The separator is the one with which the line is valid CSV. */
static char *without_quotes(const char *line)
{
    for (const char *separator = ",;|: "; *separator && strchr(line, '"'); separator++) {
        g_autoptr(GString) cells = g_string_new(NULL);
        struct csv_parser parser;
        csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
        csv_set_delim(&parser, *separator);
        csv_set_blk_size(&parser, strlen(line) + 1);
        bool valid = csv_parse(&parser, line, strlen(line), append_cell, NULL, cells) == strlen(line) &&
                     csv_fini(&parser, append_cell, NULL, cells) == 0;
        csv_free(&parser);
        if (valid)
            return g_strdelimit(g_strndup(cells->str, cells->len - 1), "\n", *separator);
    }
    return g_strdup(line);
}

enum bf_perf_row_kind bf_perf_row_read(const char *line, bool labelled, bool system_wide, struct bf_perf_row *row)
{
    *row = (struct bf_perf_row){.value = BF_UNKNOWN,
                                .timestamp = BF_UNKNOWN,
                                .share = BF_UNKNOWN,
                                .run_seconds = BF_UNKNOWN,
                                .cpus_utilized = BF_UNKNOWN,
                                .miss_rate = BF_UNKNOWN};
    const char *json = strchr(line, '{');
    if (json && strstr(json, JSON_VALUE_KEY))
        return read_json(json, row);
    if (strlen(line) < strlen("1 r08") || !strpbrk(line, "0123456789<"))
        return BF_NO_ROW;
    g_autofree char *bare = without_quotes(line);
    g_autoptr(GMatchInfo) match = bf_regex_match(labelled ? labelled_row : plain_row, bare);
    enum bf_perf_row_kind kind = match ? read_columns(match, system_wide, row) : BF_NO_ROW;
    if (kind == BF_KNOWN_ROW || kind == BF_RAW_ROW ||
        (!strstr(bare, "inst") && !strstr(bare, "cycles") && !strstr(bare, "task-clock")))
        return kind;
    if (g_regex_match(bf_regex(malformed_csv), bare, 0, NULL))
        return BF_MALFORMED_DATA_ROW;
    return kind == BF_NO_ROW && g_regex_match(bf_regex(malformed_text), bare, 0, NULL) ? BF_MALFORMED_TEXT_ROW : kind;
}
