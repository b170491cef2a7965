/* caveats.h: warnings about a recording that would mislead. Each is added to the profile's own. */
#pragma once

#include "profile/profile.h"

/* A run that is too short, mostly start-up, mostly waiting, or heavy on storage. */
void bf_caveats_of_run(struct bf_profile *profile);
/* A build that is unoptimised or instrumented, or made for an accelerator. `path` is the program that was run. */
void bf_caveats_of_build(struct bf_profile *profile, const char *path);
/* A library or a device that stands for a GPU, an NPU or a hardware codec. Any other path adds nothing. */
void bf_caveats_of_file(GPtrArray *warnings, const char *path);
