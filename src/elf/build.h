/* build.h: how a program was built, as far as its file and its code show. */
#pragma once

#include "arch/decode.h"

/* How much of some code reloads variables from the stack frame, as an unoptimised build does for each use. */
struct bf_reloads {
    double bytes, reload_bytes;
};
void bf_reloads_add(struct bf_reloads *reloads, const struct bf_code *code, double times);
bool bf_reloads_look_unoptimised(struct bf_reloads reloads, enum bf_isa isa);

/* Warns of sanitizers and coverage counters, and passes each library that the file needs to `check_library`. Returns
 * whether it looks unoptimised. A script, or a file that cannot be read, does not. */
bool bf_build_inspect(const char *path, GPtrArray *warnings, void (*check_library)(GPtrArray *, const char *name));
/* The optional features that the file's own code uses. */
unsigned bf_build_features(const char *path);
