/* region.h: which parts of a run are measured. A thread starts a new record when it finds that the first region has
 * begun, and pauses that record between regions. All but the last function need the hub's lock. */
#pragma once

#include "profile/shared/records.h"

/* A time on the board, and how much of the run until then it has been idle. */
struct bf_instant {
    int64_t time, idle_time;
};

/* For --skip and --duration. Each does nothing if the run is already that far, and no region follows this end. */
void bf_region_begin(struct bf_run_record *run, struct bf_instant now);
void bf_region_end(struct bf_run_record *run, struct bf_instant now);

/* For the program. Marks nest, across all its threads: a region lasts until every beginning has had its end. */
void bf_region_mark_begin(struct bf_run_record *run, struct bf_instant now);
void bf_region_mark_end(struct bf_run_record *run, struct bf_instant now, const struct bf_moment *moment);

/* The phase whose records make the profile. */
static inline enum bf_phase bf_region_measured(const struct bf_run_record *run)
{
    return run->hub.began ? BF_PHASE_REGION : BF_PHASE_START;
}
