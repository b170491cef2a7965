#include "report/answer_data.h"

#include "diag/warnings.h"
#include "report/answer_parts.h"
#include "report/fields.h"
#include "report/json.h"

enum { MOST_FUNCTIONS = 200 };

static void add_board_facts(cJSON *row, const struct bf_board *board)
{
    bf_json_text(row, "soc", board->soc);
    bf_json_figure(row, "price_usd", board->price_usd);
    bf_json_figure(row, "price_year", board->price_year);
    bf_json_text(row, "price_basis",
                 bf_known(board->price_usd) ? bf_basis_names[board->origins[BF_BOARD_PRICE].basis] : NULL);
    bf_json_figure(row, "idle_watts", board->idle_watts);
    bf_json_figure(row, "load_watts", board->load_watts);
    cJSON_AddBoolToObject(row, "known_to_throttle", board->throttles);
}

static void add_rhythm(cJSON *row, const struct bf_rhythm *rhythm)
{
    cJSON *load = bf_json_object(row, "load");
    bf_json_figure(load, "busiest_core", rhythm->load.mean.busiest_core);
    bf_json_figure(load, "board", rhythm->load.mean.board);
    bf_json_figure(load, "worst_busiest_core", rhythm->load.worst.busiest_core);
    bf_json_figure(load, "worst_board", rhythm->load.worst.board);
    bf_json_figure(load, "worst_stretch_seconds", rhythm->load.worst_stretch_seconds);
    cJSON *pacing = bf_json_object(row, "pacing");
    bf_json_figure(pacing, "cycles", rhythm->pacing.cycles);
    bf_json_figure(pacing, "period_seconds", rhythm->pacing.period_seconds);
    bf_json_figure(pacing, "cpu_seconds", rhythm->pacing.cpu_seconds);
    cJSON *iterations = bf_json_object(row, "iterations");
    bf_json_figure(iterations, "count", rhythm->iterations.count);
    bf_json_figure(iterations, "median_seconds", rhythm->iterations.median_seconds);
    bf_json_figure(iterations, "p99_seconds", rhythm->iterations.p99_seconds);
    bf_json_figure(iterations, "worst_seconds", rhythm->iterations.worst_seconds);
    bf_json_figure(iterations, "cpu_seconds", rhythm->iterations.cpu_seconds);
}

void bf_report_fit_fields(cJSON *row, const struct bf_fit *fit, const struct bf_answer *common)
{
    const struct bf_estimate *estimate = &fit->estimate;
    bf_json_text(row, "board", estimate->target.board->id);
    bf_json_text(row, "core", estimate->target.cluster->core->id);
    bf_json_figure(row, "mhz", estimate->target.mhz);
    bf_json_text(row, "userland", bf_arch(estimate->userland)->userland);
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
    bf_json_text(row, "reason", fit->reason);
    bf_json_figure(row, "rank", fit->rank);
    bf_json_figure(row, "judged_seconds", fit->span.seconds);
    bf_json_figure(row, "judged_seconds_low", fit->span.seconds_low);
    bf_json_figure(row, "judged_seconds_high", fit->span.seconds_high);
    bf_json_figure(row, "required_mhz", fit->required_mhz);
    bf_json_figure(row, "core_dmips", fit->dmips);
    bf_json_figure(row, "required_core_dmips", fit->required_dmips);
    bf_json_figure(row, "realtime_factor", fit->realtime_factor);
    bf_json_figure(row, "items_per_second", fit->items_per_second);
    bf_json_figure(row, "max_instances", fit->max_instances);
    bf_json_figure(row, "ram_bytes", fit->ram_bytes);
    add_board_facts(row, estimate->target.board);
    bf_json_figure(row, "sleep_seconds", estimate->sleep_seconds);
    bf_json_figure(row, "outside_seconds", estimate->outside_seconds);
    bf_json_figures(bf_json_object(row, "cause_seconds"), bf_cause_names, estimate->cause_seconds, BF_CAUSE_COUNT);
    add_rhythm(row, &estimate->rhythm);
    cJSON *changes = bf_json_object(row, "seconds_with");
    for (int change = 0; change < BF_CHANGE_COUNT; change++)
        bf_json_figure(changes, bf_change_names[change],
                       fit->explanation ? fit->explanation->changed_seconds[change] : BF_UNKNOWN);
    g_autoptr(GPtrArray) warnings = bf_warnings_new();
    bf_warnings_extend(warnings, estimate->warnings);
    if (common) {
        bf_json_text(row, "evidence_id", common->evidence.id);
        bf_warnings_extend(warnings, common->warnings);
    }
    bf_json_warnings(row, warnings);
}

static void add_functions(cJSON *array, const GArray *functions)
{
    for (unsigned i = 0; functions && i < MIN(functions->len, MOST_FUNCTIONS); i++) {
        const struct bf_function_time *time = &g_array_index(functions, struct bf_function_time, i);
        cJSON *object = bf_json_object(array, NULL);
        bf_json_text(object, "name", time->place.function);
        bf_json_text(object, "file", time->place.file);
        bf_json_figure(object, "offset", time->place.file ? (double)time->place.offset : BF_UNKNOWN);
        bf_json_text(object, "source", time->place.source);
        bf_json_figure(object, "seconds", time->seconds);
        bf_json_figure(object, "recorded_instructions", time->recorded_instructions);
    }
}

static void add_threads(cJSON *array, const GArray *threads)
{
    for (unsigned i = 0; threads && i < threads->len; i++) {
        const struct bf_thread_time *time = &g_array_index(threads, struct bf_thread_time, i);
        cJSON *object = bf_json_object(array, NULL);
        bf_json_figure(object, "thread", time->thread);
        bf_json_figure(object, "process", time->process);
        bf_json_figure(object, "seconds", time->seconds);
    }
}

static void add_lists(cJSON *row, const struct bf_fit *fit)
{
    const struct bf_explanation *explanation = fit->explanation ? fit->explanation : &(struct bf_explanation){0};
    const struct bf_load *load = &fit->estimate.rhythm.load;
    add_functions(bf_json_array_if(row, "by_function", explanation->functions), explanation->functions);
    add_threads(bf_json_array_if(row, "by_thread", explanation->threads), explanation->threads);
    cJSON *series = bf_json_array_if(row, "load_over_time", fit->explanation && bf_known(load->mean.board));
    for (int i = 0; series && i < BF_LOAD_STRETCHES; i++) {
        cJSON *object = bf_json_object(series, NULL);
        bf_json_figure(object, "busiest_core", load->series[i].busiest_core);
        bf_json_figure(object, "board", load->series[i].board);
    }
}

static void add_spec(cJSON *object, const char *name, const struct bf_fit *fit)
{
    g_autofree char *spec = fit ? bf_report_spec(fit) : NULL;
    bf_json_text(object, name, spec);
}

static void add_socs(cJSON *rows, const struct bf_answer *answer, const struct bf_answer *common)
{
    for (unsigned i = 0; rows && i < answer->socs->len; i++) {
        const struct bf_soc_fit *soc = &g_array_index(answer->socs, struct bf_soc_fit, i);
        cJSON *row = bf_json_object(rows, NULL);
        bf_json_text(row, "soc", soc->typical->estimate.target.board->soc);
        bf_json_figure(row, "boards", soc->boards);
        bf_json_figure(row, "boards_that_fit",
                       answer->question.requirement.demand == BF_DEMAND_NONE ? BF_UNKNOWN : soc->boards_that_fit);
        add_spec(row, "fastest", soc->fastest);
        add_spec(row, "slowest", soc->slowest);
        bf_report_fit_fields(bf_json_object(row, "typical"), soc->typical, common);
    }
}

static void add_measurements(cJSON *rows, const struct bf_evidence *evidence)
{
    for (size_t i = 0; i < evidence->measurement_count; i++) {
        const struct bf_measurement *measurement = &evidence->measurements[i];
        cJSON *row = bf_json_object(rows, NULL);
        bf_json_text(row, "board", measurement->target.board->id);
        bf_json_text(row, "core", measurement->target.cluster->core->id);
        bf_json_figure(row, "mhz", measurement->target.mhz);
        bf_json_text(row, "userland", bf_arch(measurement->userland)->userland);
        bf_json_figure(row, "seconds", measurement->seconds);
        bf_json_figure(row, "model_seconds", measurement->estimated_seconds);
        bf_json_figure(row, "model_error", measurement->estimated_seconds / measurement->seconds - 1);
    }
}

void bf_report_answer_fields(cJSON *document, const struct bf_answer *answer)
{
    const struct bf_requirement *requirement = &answer->question.requirement;
    bf_json_figure(document, "deadline_seconds", requirement->deadline_seconds);
    bf_json_figure(document, "margin", requirement->margin);
    bf_json_figure(document, "instances", requirement->instances);
    bf_json_text(document, "judged", bf_scope_names[requirement->scope]);
    add_spec(document, "slowest_that_fits", answer->slowest_fit);
    add_spec(document, "cheapest_that_fits", answer->cheapest_fit);
    cJSON *evidence = bf_json_object(document, "evidence");
    bf_json_text(evidence, "id", answer->evidence.id);
    bf_json_text(evidence, "description", answer->evidence.description);
    bf_json_text(evidence, "next_step", answer->evidence.next_step);
    add_measurements(cJSON_AddArrayToObject(evidence, "measured"), &answer->evidence);
    bf_json_warnings(document, answer->warnings);
}

void bf_report_answer_json(const struct bf_answer *answer, GString *out)
{
    cJSON *document = cJSON_CreateObject(), *rows = cJSON_AddArrayToObject(document, "estimates");
    for (const struct bf_fit *fit = answer->fits; fit < answer->fits + answer->count; fit++) {
        cJSON *row = bf_json_object(rows, NULL);
        bf_report_fit_fields(row, fit, NULL);
        add_lists(row, fit);
    }
    add_socs(bf_json_array_if(document, "socs", answer->socs), answer, NULL);
    bf_report_answer_fields(document, answer);
    bf_json_finish(document, out);
}

/* A row must stand alone once it is sorted or filtered, so each repeats what holds for all. */
void bf_report_answer_csv(const struct bf_answer *answer, GString *out)
{
    cJSON *rows = cJSON_CreateArray();
    if (answer->socs)
        add_socs(rows, answer, answer);
    for (size_t i = 0; !answer->socs && i < answer->count; i++)
        bf_report_fit_fields(bf_json_object(rows, NULL), &answer->fits[i], answer);
    bf_fields_write_csv(rows, out);
    cJSON_Delete(rows);
}
