/* hyperfine.c: hyperfine's JSON export, and what it prints. All its figures are for one run. */
#include "import/line_format.h"

#include <cJSON.h>
#include <string.h>

/* cJSON takes tens of bytes of memory for each byte of a list of numbers. */
enum { MAX_JSON_BYTES = 16 << 20 };

#define TIME(name) "(?<" name ">" BF_DECIMAL_PATTERN " (?:[mu]|µ)?s)"

static const struct bf_line_format formats[] = {
    {"Benchmark ", .first = true, .pattern = "^Benchmark #?\\d{1,9}: (?<command>.*)"},
    {"[User:", .first = true,
     .pattern = "^Time \\(.{1,20}\\): " TIME("real") ".{1,40}\\[User: " TIME("user") ", System: " TIME("sys")},
    {"non-zero exit", .warning = BF_WARNING_IMPORT_COMMAND_FAILED, .pattern = "^Warning: Ignoring non-zero exit code"},
};

static double number_of(const cJSON *item)
{
    double number = cJSON_IsNumber(item) ? item->valuedouble : bf_number_decimal(cJSON_GetStringValue(item));
    return number >= 0 && number < 1e12 ? number : BF_UNKNOWN;
}

static void read_result(const cJSON *result, unsigned line, struct bf_candidates *found)
{
    if (!cJSON_HasObjectItem(result, "mean") || !cJSON_HasObjectItem(result, "command"))
        return;
    struct bf_candidate candidate = {0};
    bf_candidate_open(&candidate, line);
    double *figures = candidate.profile->figures;
    figures[BF_FIGURE_ELAPSED_SECONDS] = number_of(cJSON_GetObjectItem(result, "mean"));
    figures[BF_FIGURE_USER_SECONDS] = number_of(cJSON_GetObjectItem(result, "user"));
    figures[BF_FIGURE_SYSTEM_SECONDS] = number_of(cJSON_GetObjectItem(result, "system"));
    const char *command = cJSON_GetStringValue(cJSON_GetObjectItem(result, "command"));
    bf_candidate_set_command(&candidate, command ? command : "");
    const cJSON *codes = cJSON_GetObjectItem(result, "exit_codes"), *code = NULL;
    cJSON_ArrayForEach(code, codes)
    {
        if (number_of(code) < 256)
            figures[BF_FIGURE_EXIT_STATUS] = fmax(figures[BF_FIGURE_EXIT_STATUS], floor(number_of(code)));
        else if (cJSON_IsNull(code))
            bf_candidate_warn(&candidate, BF_WARNING_IMPORT_COMMAND_FAILED);
    }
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
    bf_find_by_line_formats(text, formats, G_N_ELEMENTS(formats), found);
    find_json(text, found);
}
