/* perf_totals.h: from the rows of one report to its totals, over intervals, CPUs, core types and modes. */
#pragma once

#include "import/candidate.h"
#include "import/perf_row.h"

struct bf_perf_totals;
struct bf_perf_totals *bf_perf_totals_new(void);
void bf_perf_totals_free(struct bf_perf_totals *totals); /* accepts NULL */

/* Whether the current interval has this event already, for the same place and core type. */
bool bf_perf_totals_has(const struct bf_perf_totals *totals, const struct bf_perf_row *row);
/* Passes over a row that it has. */
void bf_perf_totals_add(struct bf_perf_totals *totals, const struct bf_perf_row *row);
void bf_perf_totals_end_interval(struct bf_perf_totals *totals);
/* What a report's header says was counted. */
enum bf_perf_target { BF_PERF_TARGET_UNKNOWN, BF_PERF_TARGET_PROCESS, BF_PERF_TARGET_MACHINE };
/* Fills in the figures that `candidate` lacks. */
void bf_perf_totals_finish(struct bf_perf_totals *totals, enum bf_perf_target target, struct bf_candidate *candidate);
