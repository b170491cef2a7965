/* comparison.h: a comparison, in each format. */
#pragma once

#include "report/format.h"
#include "sizing/comparison.h"

void bf_report_comparison(const struct bf_comparison *comparison, const struct bf_style *style, GString *out);

/* The writers for programs, behind bf_report_comparison. */
void bf_report_comparison_json(const struct bf_comparison *comparison, GString *out);
void bf_report_comparison_csv(const struct bf_comparison *comparison, GString *out);
