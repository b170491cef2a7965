#include "report/answer_formats.h"

char *bf_report_spec(const struct bf_target *target)
{
    GString *spec = g_string_new(target->board->id);
    if (!target->whole_board && target->board->cluster_count > 1)
        g_string_append_printf(spec, ":%s", target->cluster->core->id);
    if (target->mhz != target->cluster->mhz)
        g_string_append_printf(spec, "@%g", target->mhz);
    return g_string_free(spec, FALSE);
}

void bf_report_answer(const struct bf_answer *answer, const struct bf_style *style, GString *out)
{
    static void (*const writers[BF_FORMAT_COUNT])(const struct bf_answer *, const struct bf_style *, GString *) = {
        [BF_FORMAT_TABLE] = bf_report_answer_text,
        [BF_FORMAT_CSV] = bf_report_answer_csv,
        [BF_FORMAT_JSON] = bf_report_answer_json,
    };
    writers[style->format](answer, style, out);
}
