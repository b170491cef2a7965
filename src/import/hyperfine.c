/* hyperfine.c: hyperfine's JSON export, and what it prints. All its figures are for one run. */
#include "import/forms.h"
#include "import/number.h"

#include <cJSON.h>
#include <string.h>

/* cJSON takes tens of bytes of memory for each byte of a list of numbers. */
enum { MAX_JSON_BYTES = 16 << 20 };

#define TIME(name) "(?<" name ">" BF_DECIMAL_PATTERN " (?:[mu]|µ)?s)"

static const struct bf_form forms[] = {
    {"Benchmark ", true, 0, "^Benchmark #?\\d{1,9}: (?<command>.*)"},
    {"[User:", true, 0, "^Time \\(.{1,20}\\): " TIME("real") ".{1,40}\\[User: " TIME("user") ", System: " TIME("sys")},
    {"non-zero exit", false, BF_NOTE(FAILED), "^Warning: Ignoring non-zero exit code"},
};

static double number_of(const cJSON *item)
{
    double number = cJSON_IsNumber(item) ? item->valuedouble : bf_read_decimal(cJSON_GetStringValue(item));
    return number >= 0 && number < 1e12 ? number : BF_UNKNOWN;
}

static void read_result(const cJSON *result, unsigned line, struct bf_findings *findings)
{
    if (!cJSON_HasObjectItem(result, "mean") || !cJSON_HasObjectItem(result, "command"))
        return;
    struct bf_reading reading = {0};
    bf_reading_open(&reading, line);
    double *figures = reading.profile->figures;
    figures[BF_FIGURE_ELAPSED_SECONDS] = number_of(cJSON_GetObjectItem(result, "mean"));
    figures[BF_FIGURE_USER_SECONDS] = number_of(cJSON_GetObjectItem(result, "user"));
    figures[BF_FIGURE_SYSTEM_SECONDS] = number_of(cJSON_GetObjectItem(result, "system"));
    const char *command = cJSON_GetStringValue(cJSON_GetObjectItem(result, "command"));
    bf_reading_set_command(&reading, command ? command : "");
    const cJSON *codes = cJSON_GetObjectItem(result, "exit_codes"), *code = NULL;
    cJSON_ArrayForEach(code, codes)
    {
        if (number_of(code) < 256)
            figures[BF_FIGURE_EXIT_STATUS] = fmax(figures[BF_FIGURE_EXIT_STATUS], floor(number_of(code)));
        else if (cJSON_IsNull(code))
            reading.notes |= BF_NOTE(FAILED);
    }
    bf_findings_add(findings, &reading);
}

/* Parses only the list of results, so that anything may surround it, and never the same text twice. */
static void find_json(const GString *text, struct bf_findings *findings)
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
            findings->notes |= BF_NOTE(BROKEN_JSON);
        const cJSON *result = NULL;
        cJSON_ArrayForEach(result, results) read_result(result, line, findings);
        cJSON_Delete(results);
    }
}

void bf_find_hyperfine(const GString *text, struct bf_findings *findings)
{
    bf_find_forms(text, forms, G_N_ELEMENTS(forms), findings);
    find_json(text, findings);
}
