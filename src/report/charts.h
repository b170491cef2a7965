/* charts.h: the pictures of an HTML report. `fits` holds struct bf_fit. Each has its figures in a table or as text. */
#pragma once

#include "sizing/answer.h"

/* A bar for each time, with its range, against the deadline. With `by_soc` the rows are named by SoC. */
void bf_chart_times(const GPtrArray *fits, const struct bf_requirement *requirement, bool by_soc, GString *out);
void bf_chart_causes(const GPtrArray *fits, GString *out);
/* The fit's load must be known. */
void bf_chart_load(const struct bf_fit *fit, GString *out);
