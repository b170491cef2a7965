/* report.h: each kind of report, in the format that the style names. */
#pragma once

#include "report/format.h"
#include "sizing/comparison.h"
#include "sizing/plan_answer.h"

void bf_report_answer(const struct bf_answer *answer, const struct bf_style *style, GString *out);
void bf_report_comparison(const struct bf_comparison *comparison, const struct bf_style *style, GString *out);
void bf_report_plan(const struct bf_plan_answer *answer, const struct bf_style *style, GString *out);
/* In a basic format only. */
void bf_report_profile(const struct bf_profile *profile, const struct bf_style *style, GString *out);
