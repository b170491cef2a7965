#include "model/analytic/work.h"

static enum bf_isa shown_userland(const struct bf_cluster *cluster)
{
    if (bf_known(cluster->work_seconds[0]))
        return cluster->work_userland;
    return bf_board_runs(cluster->board, BF_ISA_AARCH64) ? BF_ISA_AARCH64 : BF_ISA_ARM;
}

static struct bf_cost modelled(const struct bf_fitted *fitted, enum bf_work work, enum bf_isa userland,
                               const struct bf_core *core, const struct bf_memory_system *memory)
{
    return bf_cost_of(fitted, &bf_fitted_userland(fitted, userland)->work[work], core, memory);
}

static double correction(const struct bf_fitted *fitted, enum bf_work work, const struct bf_cluster *cluster)
{
    if (!bf_known(cluster->work_seconds[work]))
        return 1;
    struct bf_memory_system memory = bf_memory_system_of(cluster, cluster->mhz);
    return cluster->work_seconds[work] * memory.hertz /
           modelled(fitted, work, cluster->work_userland, cluster->core, &memory).total_cycles;
}

struct bf_cost bf_work_cost(const struct bf_fitted *fitted, enum bf_work work, enum bf_isa userland,
                            const struct bf_cluster *cluster, const struct bf_memory_system *memory)
{
    struct bf_cost model = modelled(fitted, work, userland, cluster->core, memory), cost = {0};
    bf_cost_add(&cost, &model, correction(fitted, work, cluster));
    cost.instructions = model.instructions;
    return cost;
}

void bf_work_seconds(const struct bf_cluster *cluster, double mhz, double *seconds)
{
    struct bf_memory_system memory = bf_memory_system_of(cluster, mhz);
    for (int work = 0; work < BF_WORK_COUNT; work++)
        seconds[work] =
            bf_work_cost(&bf_fitted, work, shown_userland(cluster), cluster, &memory).total_cycles / memory.hertz;
}

double bf_work_correction(const struct bf_fitted *fitted, const struct bf_cluster *cluster)
{
    double product = 1;
    for (int work = 0; work < BF_WORK_COUNT; work++)
        product *= correction(fitted, work, cluster);
    return pow(product, 1.0 / BF_WORK_COUNT);
}
