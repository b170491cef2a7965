/* build.h: how a program was built, as far as its file and its code show. */
#pragma once

#include "arch/decode.h"
#include "elf/file.h"

/* How much of some code reloads variables from the stack frame, as an unoptimised build does for each use. */
struct bf_reloads {
    double bytes, reload_bytes;
};
void bf_reloads_add(struct bf_reloads *reloads, const struct bf_code *code, double times);
bool bf_reloads_look_unoptimised(struct bf_reloads reloads, enum bf_isa isa);

/* Both accept NULL, as for a script. */
/* Warns of what a sanitizer, coverage counters or a debug build of Rust leave in a file. */
void bf_build_warn_of_marks(Elf *elf, GPtrArray *warnings);
/* Judges all of the file's code alike, for want of a trace to weigh it by. */
bool bf_build_looks_unoptimised(Elf *elf);
/* The optional features that the file's own code uses. */
unsigned bf_build_features(const char *path);
