/* answer_data.h: an answer for programs to read. */
#pragma once

#include "sizing/answer.h"

#include <cjson/cJSON.h>

void bf_report_answer_json(const struct bf_answer *answer, GString *out);
void bf_report_answer_csv(const struct bf_answer *answer, GString *out);

/* Adds the fields of a fit that both formats have. With `common`, the answer's own warnings are among them. */
void bf_report_fit_fields(cJSON *row, const struct bf_fit *fit, const struct bf_answer *common);
/* Adds the fields that stand beside the estimates. */
void bf_report_answer_fields(cJSON *document, const struct bf_answer *answer);
