/* locking.h: keeps a program's mlockall away from the host's kernel.
 *
 * Every version passes it on, which locks QEMU's reservations and the whole arena with the program. That fails under
 * any limit, and without one takes all of the machine's RAM. */
#pragma once

#include <stdbool.h>

/* From now on mlockall does nothing. False if this QEMU cannot be kept from it. */
bool bf_qemu_intercept_locking(void);
/* Makes the thread's mlockall, mmap, brk or mremap fail with `error`, until this is called with 0. */
void bf_qemu_refuse_memory(int error);
