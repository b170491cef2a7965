/* platform.h: a target with any what-if applied, and its memory worked out. */
#pragma once

#include "model/memory/memory_system.h"

struct bf_platform {
    struct bf_target target;
    unsigned instances;                              /* copies of the program that share it, from 1 */
    double neighbours;                               /* threads of other programs that may be at work beside them */
    struct bf_memory_system memory[BF_MAX_CLUSTERS]; /* of the target's cluster, then of each slower one in use */
};

static inline unsigned bf_target_cores(const struct bf_target *target)
{
    if (!target->whole_board)
        return target->cluster->cores;
    unsigned cores = 0;
    for (size_t i = 0; i < target->board->cluster_count; i++)
        cores += target->board->clusters[i].cores;
    return cores;
}
