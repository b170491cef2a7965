/* recording.h: what `record` and `run` share: from their options to a saved profile and a delivered report. */
#pragma once

#include "cli/options.h"
#include "profile/profile.h"

/* The style of the report, which goes to standard error or to --report. */
int bf_recording_style(const struct bf_arguments *arguments, struct bf_style *style, struct bf_error *err);

/* Checks every option of recording, runs the operands, and saves the profile if there is an --output. On failure
 * returns NULL and sets `failure_status`. Given `unsaved`, a profile that cannot be saved is still returned, and the
 * cause goes there. */
struct bf_profile *bf_recording_make(const struct bf_arguments *arguments, int *failure_status,
                                     struct bf_error *unsaved, struct bf_error *err);

/* Delivers `report`. Returns the recorded command's status, or -1. `err` is empty unless there is more to say. */
int bf_recording_finish(const struct bf_arguments *arguments, const struct bf_profile *profile, const GString *report,
                        struct bf_error *err);
