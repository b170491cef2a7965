/* answer_formats.h: the writers behind bf_report_answer, and what they share. */
#pragma once

#include "report/answer.h"

/* The shortest SPEC that names the target; free it with g_free. */
char *bf_report_spec(const struct bf_target *target);

void bf_report_answer_text(const struct bf_answer *answer, const struct bf_style *style, GString *out);
void bf_report_answer_csv(const struct bf_answer *answer, const struct bf_style *style, GString *out);
void bf_report_answer_json(const struct bf_answer *answer, const struct bf_style *style, GString *out);

/* The warnings of `fits` (struct bf_fit *), each once with the boards that it holds for. */
void bf_report_board_warnings(const GPtrArray *fits, bool all, GString *out);
