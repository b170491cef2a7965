#include "profile/tally.h"
#include "report/fields.h"
#include "report/json.h"
#include "report/profile_formats.h"
#include "report/text.h"

char *bf_report_methods(const struct bf_profile *profile)
{
    GString *names = g_string_new(NULL);
    for (int method = 0; method < BF_METHOD_COUNT; method++)
        if (profile->methods & 1U << method)
            g_string_append_printf(names, "%s%s", names->len ? "," : "", bf_method_names[method]);
    return g_string_free(names, FALSE);
}

static void add_totals(cJSON *object, const struct bf_profile *profile)
{
    g_autofree char *methods = bf_report_methods(profile);
    bf_json_text(object, "method", methods);
    bf_json_text(object, "isa", profile->isa ? bf_arch(profile->isa)->name : NULL);
    cJSON_AddBoolToObject(object, "partial", profile->partial);
    bf_json_figures(object, bf_figure_names, profile->figures, BF_FIGURE_COUNT);
    bf_json_figures(bf_json_object(object, "mix"), bf_mix_names, profile->mix, BF_MIX_COUNT);
    bf_json_warnings(object, profile->warnings);
}

static void add_threads(cJSON *array, const struct bf_trace *trace)
{
    g_autofree struct bf_tally *tallies = bf_trace_tally_threads(trace);
    for (unsigned i = 0; i < trace->threads->len; i++) {
        const struct bf_thread *thread = &g_array_index(trace->threads, struct bf_thread, i);
        cJSON *object = bf_json_object(array, NULL);
        bf_json_figure(object, "process", thread->process);
        bf_json_figure(object, "instructions", (double)thread->instructions);
        bf_json_figure(object, "system_calls", (double)thread->system_calls);
        bf_json_figures(bf_json_object(object, "mix"), bf_mix_names, tallies[i].mix, BF_MIX_COUNT);
    }
}

void bf_report_profile_json(const struct bf_profile *profile, GString *out)
{
    cJSON *document = cJSON_CreateObject();
    cJSON *command = cJSON_AddArrayToObject(document, "command");
    for (char **word = profile->command; *word; word++)
        bf_json_text(command, NULL, *word);
    add_totals(document, profile);
    if (profile->trace)
        add_threads(cJSON_AddArrayToObject(document, "by_thread"), profile->trace);
    else
        cJSON_AddNullToObject(document, "by_thread");
    bf_json_finish(document, out);
}

void bf_report_profile_csv(const struct bf_profile *profile, GString *out)
{
    g_autofree char *command = bf_text_command(profile->command);
    cJSON *rows = cJSON_CreateArray(), *row = bf_json_object(rows, NULL);
    bf_json_text(row, "command", command);
    add_totals(row, profile);
    bf_fields_write_csv(rows, out);
    cJSON_Delete(rows);
}
