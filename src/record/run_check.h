/* run_check.h: warnings about a run whose estimates would mislead. */
#pragma once

#include "profile/profile.h"

/* Warns of a run that is too short, mostly start-up, mostly waiting, or heavy on storage. */
void bf_run_check(struct bf_profile *profile);
