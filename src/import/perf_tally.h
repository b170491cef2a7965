/* perf_tally.h: from the rows of one report to its totals, over intervals, CPUs, core types and modes. */
#pragma once

#include "import/perf_row.h"
#include "import/reading.h"

struct bf_perf_tally;

struct bf_perf_tally *bf_tally_new(void);
void bf_tally_free(struct bf_perf_tally *tally); /* accepts NULL */

/* Whether the current interval has this event already, for the same place and core type. */
bool bf_tally_has(const struct bf_perf_tally *tally, const struct bf_perf_row *row);
/* Passes over a row that it has. */
void bf_tally_add(struct bf_perf_tally *tally, const struct bf_perf_row *row);
void bf_tally_end_interval(struct bf_perf_tally *tally);
/* Fills in the figures that `reading` lacks. `per_process` if the header rules out a system-wide count. */
void bf_tally_finish(struct bf_perf_tally *tally, bool per_process, struct bf_reading *reading);
