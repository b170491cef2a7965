/* files.h: what is at the other end of a descriptor. */
#pragma once

#include "plugin/timeline/state.h"

/* Timers and eventfds have no type of their own, but share this device. */
dev_t bf_anonymous_device(void);
/* Fills in the file and inode of the strand's wait. */
void bf_identify_file(struct bf_strand *strand, uint32_t descriptor);
