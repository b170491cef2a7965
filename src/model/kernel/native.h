/* native.h: the kernel's work in a run of which there are only totals. */
#pragma once

#include "model/kernel/kernel.h"

/* What the figures count is costed as in a trace, and the rest of the system time goes by the two kernels' pace. The
 * run was at `host_hertz`, on `host`, which is NULL for a desktop. */
double bf_kernel_native_cycles(const struct bf_profile *profile, const struct bf_cluster *host, double host_hertz,
                               const struct bf_cluster *cluster, const struct bf_memory_system *memory);
