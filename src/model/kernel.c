#include "model/kernel.h"

#include "profile/trace.h"

/* Assumed lengths of Linux's paths, in instructions: a typical file or futex call; an anonymous fault, with freeing
 * the page later; and a fork or an exec, with tearing the process down. */
static const double system_call_instructions = 1200, page_fault_instructions = 2000, spawn_instructions = 400e3;

double bf_kernel_cycles(struct bf_kernel_work work, const struct bf_core *core, const struct bf_memory_system *memory)
{
    double instructions = work.system_calls * system_call_instructions + work.page_faults * page_fault_instructions +
                          work.spawns * spawn_instructions;
    double cleared_bytes = work.page_faults * BF_PAGE_BYTES;
    /* One side of a copy is the page cache, in DRAM. The other is a buffer that is likely to be cached. */
    return instructions * core->parameters[BF_CORE_KERNEL_CYCLES_PER_INSTRUCTION] +
           cleared_bytes * memory->write_cycles_per_byte +
           work.copied_bytes * fmax(memory->read_cycles_per_byte, memory->write_cycles_per_byte);
}
