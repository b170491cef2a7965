/* pace.h: how much work a board gets through as more threads run at once. */
#pragma once

#include "model/memory_system.h"

/* One thread's work on one cluster. */
struct bf_thread_cost {
    double seconds;
    double dram_bytes;
};

/* The cost of the same work on `cluster`, with what other threads leave it of the memory system. */
typedef struct bf_thread_cost bf_cost_function(void *context, const struct bf_cluster *cluster,
                                               const struct bf_memory_system *memory);

unsigned bf_target_cores(const struct bf_target *target);

/* Returns one entry for each of the target's cores, as struct bf_pace has them; free it with g_free. Threads take the
 * fastest cores first, split the shared caches, and together cannot exceed the board's bandwidth. `alone` is the cost
 * on target->cluster with no other thread, and `parallelism` how many threads usually have work. With several
 * instances, it is the pace of one. */
double *bf_pace_of(const struct bf_target *target, struct bf_thread_cost alone, double parallelism,
                   bf_cost_function *cost, void *context);
