#include "report/answer_formats.h"
#include "report/fields.h"
#include "report/json.h"
#include "util/warnings.h"

static cJSON *add_fit(cJSON *rows, const struct bf_fit *fit)
{
    const struct bf_estimate *estimate = &fit->estimate;
    cJSON *row = bf_json_object(rows, NULL);
    bf_json_text(row, "board", estimate->target.board->id);
    bf_json_text(row, "core", estimate->target.cluster->core->id);
    bf_json_figure(row, "mhz", estimate->target.mhz);
    bf_json_text(row, "userland", bf_userland_names[estimate->userland]);
    bf_json_figure(row, "instructions", round(estimate->instructions));
    bf_json_figure(row, "seconds", estimate->seconds);
    bf_json_figure(row, "seconds_low", estimate->seconds_low);
    bf_json_figure(row, "seconds_high", estimate->seconds_high);
    bf_json_figure(row, "user_seconds", estimate->user_seconds);
    bf_json_figure(row, "mips", fit->mips);
    bf_json_figure(row, "required_mips", fit->required_mips);
    bf_json_figure(row, "headroom", fit->headroom);
    bf_json_text(row, "verdict", bf_verdict_names[fit->verdict]);
    bf_json_text(row, "bottleneck", estimate->cannot_run ? NULL : bf_cause_names[estimate->bottleneck]);
    bf_json_figure(row, "ram_bytes", fit->ram_bytes);
    bf_json_figure(row, "sleep_seconds", estimate->sleep_seconds);
    bf_json_figure(row, "outside_seconds", estimate->outside_seconds);
    bf_json_figures(bf_json_object(row, "cause_seconds"), bf_cause_names, estimate->cause_seconds, BF_CAUSE_COUNT);
    return row;
}

void bf_report_answer_json(const struct bf_answer *answer, const struct bf_style *style G_GNUC_UNUSED, GString *out)
{
    cJSON *document = cJSON_CreateObject(), *rows = cJSON_AddArrayToObject(document, "estimates");
    for (const struct bf_fit *fit = answer->fits; fit < answer->fits + answer->count; fit++)
        bf_json_texts(add_fit(rows, fit), "warnings", fit->estimate.warnings);
    g_autofree char *slowest = answer->slowest_fit ? bf_report_spec(&answer->slowest_fit->estimate.target) : NULL;
    bf_json_figure(document, "deadline_seconds", answer->requirement.deadline_seconds);
    bf_json_figure(document, "margin", answer->requirement.margin);
    bf_json_text(document, "slowest_that_fits", slowest);
    cJSON *evidence = bf_json_object(document, "evidence");
    bf_json_text(evidence, "id", answer->evidence.id);
    bf_json_text(evidence, "description", answer->evidence.description);
    bf_json_text(evidence, "next_step", answer->evidence.next_step);
    bf_json_texts(document, "warnings", answer->warnings);
    bf_json_finish(document, out);
}

/* A row must stand alone once it is sorted or filtered, so each repeats what holds for all. */
void bf_report_answer_csv(const struct bf_answer *answer, const struct bf_style *style G_GNUC_UNUSED, GString *out)
{
    cJSON *rows = cJSON_CreateArray();
    for (const struct bf_fit *fit = answer->fits; fit < answer->fits + answer->count; fit++) {
        g_autoptr(GPtrArray) warnings = bf_warnings_new();
        bf_warnings_extend(warnings, fit->estimate.warnings);
        bf_warnings_extend(warnings, answer->warnings);
        cJSON *row = add_fit(rows, fit);
        bf_json_text(row, "evidence", answer->evidence.id);
        bf_json_texts(row, "warnings", warnings);
    }
    bf_fields_write_csv(rows, out);
    cJSON_Delete(rows);
}
