#include "model/kernel/kernel.h"

/* Assumed lengths of Linux's paths, in instructions: a typical file or futex call; an anonymous fault, with freeing
 * the page later; and a fork or an exec, with tearing the process down. */
static const double system_call_instructions = 1200, page_fault_instructions = 2000, spawn_instructions = 400e3;
/* Assumed, from 8,000 cycles that a futex takes to wake a thread on the same Cortex-A55 of an RK3588:
 * github.com/rcore-os/tgoskits/issues/2308. */
static const double wakeup_instructions = 4000;
/* Assumed: what a desktop takes for an instruction of the kernel's. */
static const double desktop_kernel_cycles_per_instruction = 1;

struct bf_kernel_costs bf_kernel_costs_of(const struct bf_core *core, const struct bf_memory_system *memory)
{
    double each = core->parameters[BF_CORE_KERNEL_CYCLES_PER_INSTRUCTION];
    /* One side of a copy is the page cache, in DRAM. The other is a buffer that is likely to be cached. */
    return (struct bf_kernel_costs){.system_call = system_call_instructions * each,
                                    .copied_byte = fmax(memory->read_cycles_per_byte, memory->write_cycles_per_byte),
                                    .page_fault =
                                        page_fault_instructions * each + BF_PAGE_BYTES * memory->write_cycles_per_byte,
                                    .spawn = spawn_instructions * each,
                                    .wakeup = wakeup_instructions * each};
}

double bf_kernel_thread_cycles(const struct bf_thread *thread, const struct bf_kernel_costs *costs)
{
    return (double)thread->system_calls * costs->system_call + (double)thread->kernel_bytes * costs->copied_byte +
           (double)thread->page_faults * costs->page_fault + thread->spawns * costs->spawn;
}

double bf_kernel_total_cycles(const struct bf_profile *profile, const struct bf_cluster *host, double host_hertz,
                              const struct bf_core *core, const struct bf_memory_system *memory)
{
    const double *figures = profile->figures;
    if (!bf_known(figures[BF_FIGURE_CPU_SECONDS] + figures[BF_FIGURE_SYSTEM_SECONDS]))
        return bf_known_or(figures[BF_FIGURE_PAGE_FAULTS], 0) * bf_kernel_costs_of(core, memory).page_fault;
    double host_cycles = figures[BF_FIGURE_CPU_SECONDS] * (1 - bf_profile_user_share(profile)) * host_hertz;
    double instructions = host_cycles / (host ? host->core->parameters[BF_CORE_KERNEL_CYCLES_PER_INSTRUCTION]
                                              : desktop_kernel_cycles_per_instruction);
    return instructions * core->parameters[BF_CORE_KERNEL_CYCLES_PER_INSTRUCTION];
}
