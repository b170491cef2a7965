/* pace.h: how much work a board gets through as more threads run at once. */
#pragma once

#include "model/memory/memory_system.h"

/* One thread's work on one cluster. */
struct bf_thread_cost {
    double seconds;
    double dram_bytes;
};

/* The cost of the same work on `cluster`, with what other threads leave it of the memory system. */
typedef struct bf_thread_cost bf_cost_function(void *context, const struct bf_cluster *cluster,
                                               const struct bf_memory_system *memory);

/* A target with any what-if applied, and its memory worked out. */
struct bf_platform {
    struct bf_target target;
    unsigned instances;                              /* copies of the program that share it, from 1 */
    struct bf_memory_system memory[BF_MAX_CLUSTERS]; /* of the target's cluster, then of each slower one in use */
};

unsigned bf_target_cores(const struct bf_target *target);

/* Returns one entry for each of the target's cores, as struct bf_pace has them; free it with g_free. Threads take the
 * fastest cores first, split the shared caches, and together cannot exceed the board's bandwidth. `alone` is the cost
 * on target->cluster with no other thread, and `parallelism` how many threads usually have work. With several
 * instances, it is the pace of one. */
double *bf_pace_of(const struct bf_platform *platform, struct bf_thread_cost alone, double parallelism,
                   bf_cost_function *cost, void *context);
