/* caveats.h: warnings about a recording that would mislead. Each is added to the profile's own. */
#pragma once

#include "record/run_check.h"

/* A build that is unoptimised or instrumented, or made for an accelerator. `path` is the program that was run. */
void bf_caveats_of_build(struct bf_profile *profile, const char *path);
#define bf_caveats_of_file bf_run_check_accelerator
