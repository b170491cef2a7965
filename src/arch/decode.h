/* decode.h: from a block of machine code to its instruction mix and its micro-ops. Any bytes are safe to pass. */
#pragma once

#include "arch/arch.h"
#include "arch/uop.h"

#include <glib.h>

/* Straight-line code, as QEMU translates it: only the last instruction can branch. */
struct bf_code {
    enum bf_isa isa;
    bool thumb;
    uint32_t size;
    const uint8_t *bytes;
};

struct bf_code_summary {
    uint32_t instructions;
    uint32_t unknown; /* instructions that were not recognised; they count as integer */
    uint32_t mix[BF_MIX_COUNT];
    unsigned features;     /* the optional ARM features that it uses */
    enum bf_branch branch; /* how it ends */
};

struct bf_code_summary bf_code_summarize(const struct bf_code *code);

/* Appends the block's micro-ops (struct bf_uop) as they would run in the ARM userland `target`, on a core with
 * `features`. Code of the target's own instruction set is decoded as it stands. Any other is translated to what a
 * compiler for the target would have emitted. */
void bf_code_to_uops(const struct bf_code *code, enum bf_isa target, unsigned features, GArray *uops);
