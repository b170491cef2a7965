/* calls.h: where calls lead, which is where functions start in a file that does not say. */
#pragma once

#include "profile/trace.h"

/* Whether the block ends in a call to a fixed place; if so, `target` is that place's offset. */
bool bf_call_target(const struct bf_block *block, uint64_t *target);
