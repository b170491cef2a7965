/* decode.h: from a block of machine code to its instruction mix and its micro-ops. Any bytes are safe to pass.
 * An unknown architecture, or a target that boards do not run, aborts. */
#pragma once

#include "arch/decoder.h"

struct bf_code_summary bf_code_summarize(const struct bf_code *code);

/* Appends the block's micro-ops (struct bf_uop) as they would run on `target`, on a core with `features`. The target's
 * own code is decoded as it stands. Any other is translated to what a compiler for the target would have emitted. */
void bf_code_to_uops(const struct bf_code *code, enum bf_isa target, unsigned features, GArray *uops);
/* The same, in any reading. */
void bf_code_read_as(const struct bf_code *code, enum bf_isa target, unsigned features, enum bf_code_reading reading,
                     GArray *uops);
struct bf_idioms bf_code_idioms(const struct bf_code *code);
