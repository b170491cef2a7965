#include "sizing/plan_row.h"

#include "sizing/verdict.h"
#include "util/number.h"
#include "util/quantity.h"

enum { USUAL_PRIORITY = 50, HIGHEST_PRIORITY = 99, LAST_CPU = 63 };

const char *const bf_plan_column_names[BF_PLAN_COLUMN_COUNT] = {[BF_PLAN_PROFILE] = "profile",
                                                                [BF_PLAN_NAME] = "name",
                                                                [BF_PLAN_DEADLINE] = "deadline",
                                                                [BF_PLAN_REALTIME] = "realtime",
                                                                [BF_PLAN_RATE] = "rate",
                                                                [BF_PLAN_ITEMS] = "items",
                                                                [BF_PLAN_INSTANCES] = "instances",
                                                                [BF_PLAN_PRIORITY] = "priority",
                                                                [BF_PLAN_CPUS] = "cpus",
                                                                [BF_PLAN_MARGIN] = "margin",
                                                                [BF_PLAN_PEAK_MEMORY] = "peak_memory"};

/* The groups of a match of the whole text, in any letter case; or NULL. */
static GStrv match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return g_regex_match(regex, text, 0, &found) ? g_match_info_fetch_all(found) : NULL;
}

/* A spreadsheet or a data frame may write a whole number as 4.0, or a large one as 1.2E+06. */
static int read_count(const char *column, const char *text, double most, double *count, struct bf_error *err)
{
    if (g_regex_match_simple("^[0-9]([.,][0-9]+)?e\\+?[0-9]{1,2}$", text, G_REGEX_CASELESS, 0)) {
        g_autofree char *pointed = g_strdelimit(g_strdup(text), ",", '.');
        *count = g_ascii_strtod(pointed, NULL);
        if (*count >= 1 && *count <= most && *count == floor(*count))
            return 0;
    }
    g_auto(GStrv) whole = match("^\\+?(.+?)(?:[.,]00?)?$", text);
    return bf_parse_count(column, whole ? whole[1] : text, most, count, err);
}

static int read_demand(char *const *cells, struct bf_requirement *requirement, struct bf_error *err)
{
    const char *deadline = cells[BF_PLAN_DEADLINE], *realtime = cells[BF_PLAN_REALTIME];
    const char *rate = cells[BF_PLAN_RATE], *items = cells[BF_PLAN_ITEMS];
    requirement->demand = deadline   ? BF_DEMAND_DEADLINE
                          : realtime ? BF_DEMAND_REALTIME
                          : rate     ? BF_DEMAND_RATE
                                     : BF_DEMAND_NONE;
    if (realtime && g_regex_match_simple("^(yes|no|y|n|true|false|x)$", realtime, G_REGEX_CASELESS, 0))
        return bf_error_set(err,
                            "realtime '%s' is not the length of what the run handled, such as 60s; for a real-time "
                            "priority, write realtime in a column 'priority'",
                            realtime);
    if (!!deadline + !!realtime + !!rate > 1)
        return bf_error_set(err, "deadline, realtime and rate each set the time allowed; give only one in a row");
    if (rate && !items)
        return bf_error_set(err, "rate '%s' needs a column 'items', with how many the recorded run handled", rate);
    if (items && read_count("items", items, 1e15, &requirement->items, err) < 0)
        return -1;
    if (deadline || realtime)
        return bf_parse_duration(deadline ? "deadline" : "realtime", deadline ? deadline : realtime,
                                 &requirement->deadline_seconds, err);
    double per_second = BF_UNKNOWN;
    if (rate && bf_parse_rate("rate", rate, &per_second, err) < 0)
        return -1;
    requirement->deadline_seconds = requirement->items / per_second;
    return 0;
}

/* A number alone is refused: it could be a nice value, a real-time priority or a rank. */
static int read_priority(const char *text, struct bf_placement *placement, struct bf_error *err)
{
    g_auto(GStrv) realtime = match("^real[ -]?time(?:[ :]+([0-9]{1,3}))?$", text);
    double level = !realtime ? 0 : realtime[1] ? bf_number_read(realtime[1], '.') : USUAL_PRIORITY;
    if (realtime ? level < 1 || level > HIGHEST_PRIORITY : g_ascii_strcasecmp(text, "normal") != 0)
        return bf_error_set(err,
                            "priority '%s' is unknown; write normal, realtime, or realtime with a level from 1 to %d, "
                            "as in realtime 80",
                            text, HIGHEST_PRIORITY);
    placement->sets_priority = true;
    placement->priority = (uint8_t)level;
    return 0;
}

static int read_cpus(const char *text, uint64_t *cpus, struct bf_error *err)
{
    if (g_regex_match_simple("^(all|any|\\*)$", text, G_REGEX_CASELESS, 0))
        return 0;
    g_auto(GStrv) items = g_regex_split_simple(" *[,;|] *|(?<=[0-9]) (?=[0-9])", text, 0, 0);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) range = match("^([0-9]{1,2})(?: ?\\p{Pd} ?([0-9]{1,2}))?$", *item);
        double first = range ? bf_number_read(range[1], '.') : BF_UNKNOWN;
        double last = range && range[2] ? bf_number_read(range[2], '.') : first;
        if (!(first <= last && last <= LAST_CPU))
            return bf_error_set(err,
                                "cpus '%s' is not a list of CPUs; number them from 0 to %d as taskset -c does, as in "
                                "3, 0-1 or \"0,2\", and keep the column as text in a spreadsheet",
                                text, LAST_CPU);
        for (int cpu = (int)first; cpu <= (int)last; cpu++)
            *cpus |= UINT64_C(1) << cpu;
    }
    return 0;
}

int bf_plan_row_read(char *const cells[BF_PLAN_COLUMN_COUNT], struct bf_plan_program *program, struct bf_error *err)
{
    struct bf_requirement *requirement = &program->requirement;
    const char *instances = cells[BF_PLAN_INSTANCES], *margin = cells[BF_PLAN_MARGIN];
    const char *peak = cells[BF_PLAN_PEAK_MEMORY], *priority = cells[BF_PLAN_PRIORITY], *cpus = cells[BF_PLAN_CPUS];
    double copies = 1;
    requirement->items = BF_UNKNOWN;
    if (read_demand(cells, requirement, err) < 0 ||
        (instances && read_count("instances", instances, BF_MAX_INSTANCES, &copies, err) < 0) ||
        (margin && bf_parse_percent("margin", margin, &requirement->margin, err) < 0) ||
        (peak && bf_parse_ram("peak_memory", peak, &requirement->peak_bytes, err) < 0) ||
        (priority && read_priority(priority, &program->placement, err) < 0) ||
        (cpus && read_cpus(cpus, &program->placement.cpus, err) < 0))
        return -1;
    requirement->instances = (unsigned)copies;
    return 0;
}

char *bf_plan_cpus_text(uint64_t cpus)
{
    GString *text = g_string_new(NULL);
    for (int first = 0, last; first <= LAST_CPU; first = last + 1) {
        for (last = first; cpus >> first & 1 && last < LAST_CPU && cpus >> (last + 1) & 1;)
            last++;
        if (cpus >> first & 1)
            g_string_append_printf(text, "%s%d", text->len ? "," : "", first);
        if (last > first)
            g_string_append_printf(text, "-%d", last);
    }
    return g_string_free(text, FALSE);
}
