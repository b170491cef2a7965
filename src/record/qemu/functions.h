/* functions.h: names the functions that a trace ran, while the files that hold them are still at hand. */
#pragma once

#include "profile/profile.h"

/* Fills the trace's functions, and warns of what their files show: an instrumented build, or calls to an accelerator.
 * `sysroot` may be NULL. Code whose file is gone or has changed gets an offset but no name. */
void bf_inspect_modules(struct bf_profile *profile, const char *sysroot);
