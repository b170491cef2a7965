#include "model/kernel/native.h"

/* Assumed: what a desktop takes for an instruction of the kernel's, and what it takes to clear a page. */
static const double desktop_cycles_per_instruction = 0.6, desktop_cycles_per_page = 1000;

static double figure_or_none(const struct bf_profile *profile, enum bf_figure figure)
{
    return bf_known_or(profile->figures[figure], 0);
}

/* Totals do not say which descriptors were used, so the bytes are taken for a file's. */
static double counted_cycles(const struct bf_profile *profile, const struct bf_kernel_costs *costs)
{
    const double *each = costs->each;
    double processes = fmax(figure_or_none(profile, BF_FIGURE_PROCESSES), 1);
    return figure_or_none(profile, BF_FIGURE_PAGE_FAULTS) * each[BF_KERNEL_PAGE_FAULT] +
           figure_or_none(profile, BF_FIGURE_IO_BYTES) * each[BF_KERNEL_FILE_BYTE] +
           figure_or_none(profile, BF_FIGURE_WAITS) * 2 * each[BF_KERNEL_SWITCH] +
           (processes - 1) * each[BF_KERNEL_FORK] +
           fmax(figure_or_none(profile, BF_FIGURE_THREADS) - processes, 0) * each[BF_KERNEL_THREAD];
}

/* Nothing says what the rest of the system time was for, so it is taken for some calls of each common kind. */
static double mixed_cycles(const struct bf_kernel_costs *costs)
{
    const double *each = costs->each;
    return 4 * each[BF_KERNEL_CALL] + each[BF_KERNEL_HEAVY_CALL] + each[BF_KERNEL_PATH] + each[BF_KERNEL_FILE_ACCESS] +
           each[BF_KERNEL_TCP_SEND];
}

/* `core` only lends the lengths of the paths. */
static struct bf_kernel_costs desktop_costs(const struct bf_core *core)
{
    struct bf_kernel_costs costs;
    for (int i = 0; i < BF_KERNEL_COST_COUNT; i++)
        costs.each[i] = core->kernel_paths[i].instructions * desktop_cycles_per_instruction;
    costs.each[BF_KERNEL_PAGE_FAULT] += desktop_cycles_per_page;
    return costs;
}

double bf_kernel_native_cycles(const struct bf_profile *profile, const struct bf_cluster *host, double host_hertz,
                               const struct bf_cluster *cluster, const struct bf_memory_system *memory)
{
    const struct bf_kernel_costs costs = bf_kernel_costs_of(cluster, memory);
    const double *figures = profile->figures, counted = counted_cycles(profile, &costs);
    if (!bf_known(figures[BF_FIGURE_CPU_SECONDS] + figures[BF_FIGURE_SYSTEM_SECONDS]))
        return counted;
    struct bf_kernel_costs on_host = desktop_costs(cluster->core);
    if (host) {
        const struct bf_memory_system host_memory = bf_memory_system_of(host, host_hertz / 1e6);
        on_host = bf_kernel_costs_of(host, &host_memory);
    }
    /* Faults may map many pages, and a copy may be left out, so the system time bounds what was counted. */
    double host_cycles = figures[BF_FIGURE_CPU_SECONDS] * (1 - bf_profile_user_share(profile)) * host_hertz;
    double explained = counted_cycles(profile, &on_host);
    if (explained > host_cycles)
        return counted * host_cycles / explained;
    return counted + (host_cycles - explained) * mixed_cycles(&costs) / mixed_cycles(&on_host);
}
