/* lower.h: from arm64 micro-ops to those of the same source built for Debian's armhf: Thumb-2 and VFPv3-D16. */
#pragma once

#include "arch/uop.h"

#include <glib.h>

/* Sets of the recorded instruction set's general registers. */
struct bf_register_roles {
    uint64_t stack;   /* the stack pointer */
    uint64_t spilled; /* those that armhf would keep on the stack */
};

/* Rewrites one block, the micro-ops from `first` on, guided by their `hints` and `lanes`. Bits 62 and 63 of both
 * register sets must be free. */
void bf_lower_to_armhf(GArray *uops, unsigned first, struct bf_register_roles roles);
