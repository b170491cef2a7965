/* run_check.h: warnings about a run whose estimates would mislead. */
#pragma once

#include "profile/profile.h"

/* Warns of a run that is too short, mostly start-up, mostly waiting, or heavy on storage. */
void bf_run_check(struct bf_profile *profile);
/* Warns if `path` is the device of a GPU, an NPU or a hardware codec. */
void bf_run_check_accelerator(GPtrArray *warnings, const char *path);
