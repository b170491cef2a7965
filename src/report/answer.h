/* answer.h: the answer, in each format. */
#pragma once

#include "report/format.h"
#include "sizing/answer.h"

void bf_report_answer(const struct bf_answer *answer, const struct bf_style *style, GString *out);
