/* build_check.h: warnings about a build that is unoptimised or instrumented, or made for an accelerator. */
#pragma once

#include "profile/profile.h"

/* `path` is the program that was run. */
void bf_build_check(struct bf_profile *profile, const char *path);
