/* kernel.h: stands between QEMU and the host's kernel, so that whatever waits or tells the time does so on the board.
 */
#pragma once

#include <stdbool.h>

/* Once in each process, before QEMU sets its signal handlers. False if this QEMU or this host does not allow it. */
bool bf_kernel_start(void);
