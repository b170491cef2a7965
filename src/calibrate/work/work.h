/* work.h: fixed pieces of portable C, one for each kind of work. They are timed on a host and modelled on a board, so
 * they call no library and need no 64-bit integers. Any change to one must raise BF_WORK_VERSION. */
#pragma once

#include "profile/host.h"

#include <stddef.h>
#include <stdint.h>

struct bf_workload {
    size_t state_bytes;
    void (*prepare)(void *state); /* `state` starts zeroed */
    /* One unit. Each call does the same work and returns the same checksum. Where a compiler fuses multiply and add,
     * that of BF_WORK_FLOAT may differ by a part in ten thousand. */
    uint32_t (*run)(void *state);
};

extern const struct bf_workload bf_work_integer, bf_work_branchy, bf_work_float, bf_work_simd, bf_work_memory;
extern const struct bf_workload *const bf_workloads[BF_WORK_COUNT];

/* Takes one cycle a step on any core, since each step is one simple operation that needs the last one's result. */
enum { BF_CHAIN_STEPS = 1 << 22 };
void bf_work_chain(void);
