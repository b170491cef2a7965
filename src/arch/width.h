/* width.h: which 64-bit operations stay 64 bits wide in a 32-bit build. Pointers, sizes and longs do not. */
#pragma once

#include "arch/uop.h"

/* Spreads BF_HINT_DATA64 through a block, to the operations that make or use the same values. */
void bf_find_data64(struct bf_uop *uops, unsigned count);
