#include "model/kernel/kernel.h"

/* Assumed lengths of Linux's paths, in instructions: a typical file or futex call; an anonymous fault, with freeing
 * the page later; and a fork or an exec, with tearing the process down. */
static const double system_call_instructions = 1200, page_fault_instructions = 2000, spawn_instructions = 400e3;
/* Assumed: what a desktop takes for an instruction of the kernel's. */
static const double desktop_kernel_cycles_per_instruction = 1;

struct work {
    double system_calls, copied_bytes, page_faults, spawns;
};

static double cycles_of(struct work work, const struct bf_core *core, const struct bf_memory_system *memory)
{
    double instructions = work.system_calls * system_call_instructions + work.page_faults * page_fault_instructions +
                          work.spawns * spawn_instructions;
    double cleared_bytes = work.page_faults * BF_PAGE_BYTES;
    /* One side of a copy is the page cache, in DRAM. The other is a buffer that is likely to be cached. */
    return instructions * core->parameters[BF_CORE_KERNEL_CYCLES_PER_INSTRUCTION] +
           cleared_bytes * memory->write_cycles_per_byte +
           work.copied_bytes * fmax(memory->read_cycles_per_byte, memory->write_cycles_per_byte);
}

double bf_kernel_thread_cycles(const struct bf_thread *thread, const struct bf_core *core,
                               const struct bf_memory_system *memory)
{
    struct work work = {(double)thread->system_calls, (double)thread->kernel_bytes, (double)thread->page_faults,
                        thread->spawns};
    return cycles_of(work, core, memory);
}

double bf_kernel_total_cycles(const struct bf_profile *profile, const struct bf_cluster *host, double host_hertz,
                              const struct bf_core *core, const struct bf_memory_system *memory)
{
    const double *figures = profile->figures;
    if (!bf_known(figures[BF_FIGURE_CPU_SECONDS] + figures[BF_FIGURE_SYSTEM_SECONDS]))
        return cycles_of((struct work){.page_faults = bf_known_or(figures[BF_FIGURE_PAGE_FAULTS], 0)}, core, memory);
    double host_cycles = figures[BF_FIGURE_CPU_SECONDS] * (1 - bf_profile_user_share(profile)) * host_hertz;
    double instructions = host_cycles / (host ? host->core->parameters[BF_CORE_KERNEL_CYCLES_PER_INSTRUCTION]
                                              : desktop_kernel_cycles_per_instruction);
    return instructions * core->parameters[BF_CORE_KERNEL_CYCLES_PER_INSTRUCTION];
}
