/* lower.h: from arm64 micro-ops to those of the same source built for Debian's armhf: Thumb-2 and VFPv3-D16. */
#pragma once

#include "isa/uop.h"

#include <glib.h>

/* Rewrites one block, the micro-ops from `first` on, guided by their `hints` and `lanes`. `spilled` is the general
 * registers that armhf would keep on the stack. Bits 62 and 63 of both register sets must be free. */
void bf_lower_to_armhf(GArray *uops, unsigned first, uint64_t spilled);
