/* lines.h: the stalls for lines that change hands between CPUs.
 *
 * Threads take turns, so a line is seen to change hands once a turn at most. Where that keeps happening, the line is
 * hot, and its stalls are worked out from how often each thread wants it. */
#pragma once

#include "plugin/sharing/sharer.h"

/* Charges the thread for any stall. Returns whether further accesses of that sort to the line matter in this turn. */
bool bf_lines_access(struct bf_sharer *sharer, const struct bf_shared_access *access);
/* Threads are to run the block in their order of time. */
void bf_lines_order_block(const struct bf_sharer *sharer, uint32_t block);
