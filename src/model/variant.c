#include "model/variant.h"

static void speed_up_dram(struct bf_measured_memory *memory, double speed)
{
    memory->copy_bytes_per_second *= speed;
    memory->fill_bytes_per_second *= speed;
    memory->dram_latency_cut = 1 - 1 / speed;
}

struct bf_target bf_variant_target(const struct bf_target *target, struct bf_variant variant, struct bf_board *board)
{
    *board = *target->board;
    for (struct bf_cluster *cluster = board->clusters; cluster < board->clusters + board->cluster_count; cluster++) {
        cluster->board = board;
        if (variant.memory_speed > 0)
            speed_up_dram(&cluster->memory, variant.memory_speed);
        /* New cores come with their own share of L2. The L3 and the DRAM stay as they are. */
        cluster->cores *= MAX(variant.core_factor, 1);
    }
    struct bf_target changed = *target;
    changed.board = board;
    changed.cluster = board->clusters + (target->cluster - target->board->clusters);
    changed.instances = variant.instances;
    return changed;
}
