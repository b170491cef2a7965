#include "model/analytic/work.h"

static struct bf_cost modelled(const struct bf_fitted *fitted, enum bf_work work, enum bf_isa userland,
                               const struct bf_core *core, const struct bf_memory_system *memory)
{
    return bf_cost_of(fitted, &bf_fitted_userland(fitted, userland)->work[work], core, memory);
}

static double correction(const struct bf_fitted *fitted, enum bf_work work, const struct bf_cluster *cluster,
                         const struct bf_memory_system *memory)
{
    if (!bf_known(cluster->work_seconds[work]))
        return 1;
    struct bf_memory_system stock = bf_memory_system_from_fit(cluster, memory->fit, cluster->mhz, memory->dram_speed);
    return cluster->work_seconds[work] * stock.hertz /
           modelled(fitted, work, cluster->work_userland, cluster->core, &stock).total_cycles;
}

struct bf_cost bf_work_cost(const struct bf_fitted *fitted, enum bf_work work, enum bf_isa userland,
                            const struct bf_cluster *cluster, const struct bf_memory_system *memory)
{
    return bf_cost_scaled(modelled(fitted, work, userland, cluster->core, memory),
                          correction(fitted, work, cluster, memory));
}

void bf_work_seconds(const struct bf_cluster *cluster, double mhz, double *seconds)
{
    struct bf_memory_system memory = bf_memory_system_of(cluster, mhz);
    enum bf_isa userland =
        bf_known(cluster->work_seconds[0]) ? cluster->work_userland : bf_isa_widest(cluster->board->userlands);
    for (int work = 0; work < BF_WORK_COUNT; work++)
        seconds[work] = bf_work_cost(&bf_fitted, work, userland, cluster, &memory).total_cycles / memory.hertz;
}

double bf_work_correction(const struct bf_fitted *fitted, const struct bf_cluster *cluster,
                          const struct bf_memory_system *memory)
{
    double product = 1;
    for (int work = 0; work < BF_WORK_COUNT; work++)
        product *= correction(fitted, work, cluster, memory);
    return pow(product, 1.0 / BF_WORK_COUNT);
}
