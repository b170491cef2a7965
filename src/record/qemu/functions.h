/* functions.h: names the functions that a trace ran, while the files that hold them are still at hand. */
#pragma once

#include "profile/profile.h"

/* Fills trace->functions. `sysroot` may be NULL. Code whose file is gone or has changed gets an offset but no name. */
void bf_name_functions(struct bf_trace *trace, const char *sysroot);
void bf_inspect_modules(struct bf_profile *profile, const char *sysroot);
