/* region.h: which part of a run is measured. A thread starts a new record when it finds that the phase has changed. */
#pragma once

#include "profile/shared/records.h"

/* Each does nothing if the run is already that far. Either boardfit or the program may call them. */
void bf_region_begin(struct bf_run_record *run);
void bf_region_end(struct bf_run_record *run, bool by_mark);

/* The phase whose records make the profile. */
static inline enum bf_phase bf_region_measured(const struct bf_run_record *run)
{
    return run->hub.began ? BF_PHASE_REGION : BF_PHASE_START;
}
