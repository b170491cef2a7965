/* clocks.h: every clock that a program can read tells the board's time. */
#pragma once

#include <stdbool.h>

/* Once, in each process. False if QEMU's clocks cannot be replaced. */
bool bf_clocks_start(void);
