#include "report/answer_data.h"
#include "report/comparison.h"
#include "report/fields.h"
#include "report/json.h"

enum { MOST_FUNCTIONS = 200 };

static cJSON *add_board(cJSON *rows, const struct bf_comparison *comparison, size_t index, bool stands_alone)
{
    const struct bf_board_change *board = &comparison->boards[index];
    const struct bf_target *target = &board->fits[BF_SIDE_NEW]->estimate.target;
    cJSON *row = bf_json_object(rows, NULL);
    bf_json_text(row, "board", target->board->id);
    bf_json_text(row, "core", target->cluster->core->id);
    bf_json_figure(row, "mhz", target->mhz);
    bf_json_figure(row, "ratio", board->ratio);
    for (int side = 0; side < BF_SIDE_COUNT; side++)
        bf_report_fit_fields(bf_json_object(row, bf_side_names[side]), board->fits[side],
                             stands_alone ? comparison->answers[side] : NULL);
    return row;
}

static void add_functions(cJSON *array, const GArray *functions)
{
    for (unsigned i = 0; functions && i < MIN(functions->len, MOST_FUNCTIONS); i++) {
        const struct bf_function_change *change = &g_array_index(functions, struct bf_function_change, i);
        cJSON *object = bf_json_object(array, NULL);
        bf_json_text(object, "name", change->name);
        bf_json_figure(object, "old_seconds", change->seconds[BF_SIDE_OLD]);
        bf_json_figure(object, "new_seconds", change->seconds[BF_SIDE_NEW]);
    }
}

void bf_report_comparison_json(const struct bf_comparison *comparison, GString *out)
{
    cJSON *document = cJSON_CreateObject(), *rows = cJSON_AddArrayToObject(document, "comparisons");
    for (size_t i = 0; i < comparison->count; i++) {
        const GArray *functions = comparison->boards[i].functions;
        add_functions(bf_json_array_if(add_board(rows, comparison, i, false), "by_function", functions), functions);
    }
    for (int side = 0; side < BF_SIDE_COUNT; side++)
        bf_report_answer_fields(bf_json_object(document, bf_side_names[side]), comparison->answers[side]);
    bf_json_finish(document, out);
}

void bf_report_comparison_csv(const struct bf_comparison *comparison, GString *out)
{
    cJSON *rows = cJSON_CreateArray();
    for (size_t i = 0; i < comparison->count; i++)
        add_board(rows, comparison, i, true);
    bf_fields_write_csv(rows, out);
    cJSON_Delete(rows);
}
