/* x86.h: the x86-64 side of decode.h. */
#pragma once

#include "arch/decode.h"

struct bf_code_summary bf_x86_summarize(const struct bf_code *code);

/* Appends the micro-ops (struct bf_uop) that a compiler for `target` would have emitted from the block's source. */
void bf_x86_to_uops(const struct bf_code *code, enum bf_isa target, unsigned features, GArray *uops);
