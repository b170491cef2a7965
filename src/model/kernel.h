/* kernel.h: what the kernel's work for a program costs on a board. */
#pragma once

#include "model/memory_system.h"

struct bf_kernel_work {
    double system_calls, copied_bytes, page_faults, spawns;
};

double bf_kernel_cycles(struct bf_kernel_work work, const struct bf_core *core, const struct bf_memory_system *memory);
