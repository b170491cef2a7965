/* hyperfine.c: hyperfine's JSON export, and what it prints. All its figures are for one run. */
#include "import/line_format.h"

#include <cJSON.h>
#include <string.h>

/* cJSON takes tens of bytes of memory for each byte of a list of numbers. */
enum { MAX_JSON_BYTES = 16 << 20 };

/* hyperfine does not scale its counts, so they are low if the counters were shared, or saw one type of core alone. A
 * clock below this shows that. */
static const double slowest_hertz = 1e9;

#define TIME(name) "(?<" name ">" BF_DECIMAL_PATTERN " (?:(?:[mun]|µ)?s|min|h))"
#define AMOUNT(name) "(?<" name ">" BF_DECIMAL_PATTERN "(?: [kMGT]?i?B| [kM])?+)"
/* A row of version 2's table goes on with the spread or, after one run, with the change from the first command. */
#define ROW(label, mean) "^" label " " mean "(?: [^a-z]| N/A|$)"

static const struct bf_line_format formats[] = {
    {"Benchmark ", .first = true,
     .pattern = "^Benchmark #?\\d{1,9}: (?|(?<command>.*) \\(\\d{1,9} runs?\\)$|(?<command>.*))"},
    {"[User:", .first = true,
     .pattern = "^Time \\(.{1,20}\\): " TIME("real") ".{1,40}\\[User: " TIME("user") ", System: " TIME("sys")},
    {"mean", .pattern = "^mean .{1,8} min .{1,8} max$"},
    {"Wall Time", .follows = true, .pattern = ROW("Wall Time", TIME("real"))},
    {"CPU time", .follows = true, .pattern = ROW("CPU time", TIME("cpu"))},
    {"User time", .follows = true, .pattern = ROW("User time", TIME("user"))},
    {"System time", .follows = true, .pattern = ROW("System time", TIME("sys"))},
    {"Memory", .follows = true,
     .pattern = "^Memory (?:.{1,80} (?:…|\\.\\.\\.) )?" AMOUNT("resident_size")}, /* the most */
    {"CPU cycles", .follows = true, .pattern = ROW("CPU cycles", AMOUNT("mean_cycles"))},
    {"Instructions", .follows = true, .pattern = ROW("Instructions", AMOUNT("mean_instructions"))},
    {"Branch misses", .follows = true, .pattern = ROW("Branch misses", AMOUNT("mean_mispredicts"))},
    {"non-zero exit", .warning = BF_WARNING_IMPORT_COMMAND_FAILED, .pattern = "^Warning: Ignoring non-zero exit code"},
};

static double number_of(const cJSON *item)
{
    double number = cJSON_IsNumber(item) ? item->valuedouble : bf_number_decimal(cJSON_GetStringValue(item));
    return number >= 0 && number < 0x1p63 ? number : BF_UNKNOWN;
}

static void finish(struct bf_candidate *candidate)
{
    double *figures = candidate->profile->figures;
    double seconds = bf_known_or(figures[BF_FIGURE_USER_SECONDS], figures[BF_FIGURE_CPU_SECONDS]);
    /* CPU time comes in ticks, so a short run's says nothing of the clock. */
    if (figures[BF_FIGURE_CYCLES] == 0 || (seconds > 0.03 && figures[BF_FIGURE_CYCLES] < slowest_hertz * seconds)) {
        figures[BF_FIGURE_INSTRUCTIONS] = figures[BF_FIGURE_CYCLES] = figures[BF_FIGURE_BRANCH_MISSES] = BF_UNKNOWN;
        bf_candidate_warn(candidate, BF_WARNING_HYPERFINE_PARTIAL_COUNTS);
    }
    if (!bf_known(seconds) && !bf_known(figures[BF_FIGURE_INSTRUCTIONS]))
        bf_candidate_warn(candidate, BF_WARNING_HYPERFINE_NO_CPU_TIME);
}

/* Version 1 has the means in the result itself, and version 2 a summary of each metric. */
static void read_metrics(const cJSON *result, double *figures)
{
    static const struct {
        enum bf_figure figure;
        const char *first_version, *metric;
    } metrics[] = {
        {BF_FIGURE_ELAPSED_SECONDS, "mean", "time_wall_clock"}, {BF_FIGURE_USER_SECONDS, "user", "time_user"},
        {BF_FIGURE_SYSTEM_SECONDS, "system", "time_system"},    {BF_FIGURE_CPU_SECONDS, NULL, "time_cpu"},
        {BF_FIGURE_INSTRUCTIONS, NULL, "instructions"},         {BF_FIGURE_CYCLES, NULL, "cpu_cycles"},
        {BF_FIGURE_BRANCH_MISSES, NULL, "branch_misses"}};
    const cJSON *summary = cJSON_GetObjectItem(result, "summary");
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        double mean = number_of(summary ? cJSON_GetObjectItem(cJSON_GetObjectItem(summary, metrics[i].metric), "mean")
                                        : cJSON_GetObjectItem(result, metrics[i].first_version));
        bool is_time = g_str_has_prefix(metrics[i].metric, "time_");
        figures[metrics[i].figure] = !is_time ? round(mean) : mean < 1e12 ? mean : BF_UNKNOWN;
    }
    double peak = number_of(cJSON_GetObjectItem(cJSON_GetObjectItem(summary, "memory_peak_resident"), "max"));
    figures[BF_FIGURE_PEAK_RSS_BYTES] = peak > 0 ? round(peak) : BF_UNKNOWN;
}

/* It is null after a signal. */
static void read_exit_code(const cJSON *code, struct bf_candidate *candidate)
{
    double *status = &candidate->profile->figures[BF_FIGURE_EXIT_STATUS];
    if (number_of(code) < 256)
        *status = fmax(*status, floor(number_of(code)));
    else if (cJSON_IsNull(code) || cJSON_IsNumber(code))
        bf_candidate_warn(candidate, BF_WARNING_IMPORT_COMMAND_FAILED);
}

static void read_result(const cJSON *result, unsigned line, struct bf_candidates *found)
{
    if (!(cJSON_HasObjectItem(result, "mean") || cJSON_HasObjectItem(result, "summary")) ||
        !cJSON_HasObjectItem(result, "command"))
        return;
    struct bf_candidate candidate = {0};
    bf_candidate_open(&candidate, line);
    read_metrics(result, candidate.profile->figures);
    const char *command = cJSON_GetStringValue(cJSON_GetObjectItem(result, "command"));
    bf_candidate_set_command(&candidate, command ? command : "");
    const cJSON *codes = cJSON_GetObjectItem(result, "exit_codes"), *runs = cJSON_GetObjectItem(result, "measurements");
    for (const cJSON *code = codes ? codes->child : NULL; code; code = code->next)
        read_exit_code(code, &candidate);
    for (const cJSON *run = runs ? runs->child : NULL; run; run = run->next)
        read_exit_code(cJSON_GetObjectItem(run, "exit_code"), &candidate);
    finish(&candidate);
    bf_candidates_add(found, &candidate);
}

/* Parses only the list of results, so that anything may surround it, and never the same text twice. */
static void find_json(const GString *text, struct bf_candidates *found)
{
    static const char key[] = "\"results\"";
    const char *end = text->str + text->len, *counted = text->str, *at = text->str;
    unsigned line = 1;
    while ((at = memmem(at, end - at, key, strlen(key)))) {
        for (; counted < at; counted++)
            line += *counted == '\n';
        at += strlen(key);
        at += strspn(at, " \n:");
        if (*at != '[')
            continue;
        const char *start = at;
        cJSON *results = cJSON_ParseWithLengthOpts(start, MIN(end - start, MAX_JSON_BYTES), &at, false);
        if (!results && memmem(start, at - start, "\"command\"", strlen("\"command\"")))
            bf_warn(found->hints, BF_WARNING_HYPERFINE_BROKEN_JSON, NULL);
        const cJSON *result = NULL;
        cJSON_ArrayForEach(result, results) read_result(result, line, found);
        cJSON_Delete(results);
    }
}

void bf_find_hyperfine(const GString *text, struct bf_candidates *found)
{
    bf_find_by_line_formats(text, &(struct bf_line_tool){formats, G_N_ELEMENTS(formats), finish}, found);
    find_json(text, found);
}
