/* kernel.h: the cycles that the kernel's work for a program takes on a core. */
#pragma once

#include "model/memory/memory_system.h"
#include "profile/profile.h"

/* The cycles of one of each. */
struct bf_kernel_costs {
    double system_call, copied_byte, page_fault, spawn;
    double wakeup; /* from the call that wakes a thread to that thread's first instruction */
};
struct bf_kernel_costs bf_kernel_costs_of(const struct bf_core *core, const struct bf_memory_system *memory);

/* From what a traced thread asked of it. */
double bf_kernel_thread_cycles(const struct bf_thread *thread, const struct bf_kernel_costs *costs);
/* From the system time of a run at `host_hertz`, or else its page faults. `host` is NULL for a desktop. */
double bf_kernel_total_cycles(const struct bf_profile *profile, const struct bf_cluster *host, double host_hertz,
                              const struct bf_core *core, const struct bf_memory_system *memory);
