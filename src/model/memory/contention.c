#include "model/memory/contention.h"

#include <glib.h>
#include <math.h>

struct bf_topology bf_topology_of(const struct bf_platform *platform, double parallelism)
{
    const struct bf_target *target = &platform->target;
    struct bf_topology machine = {.instances = platform->instances,
                                  .dram_bytes_per_second =
                                      bf_board_bytes_per_second(target->board) * platform->memory->dram_speed};
    for (unsigned all = bf_target_cores(target); machine.cores < all; machine.cluster_count++) {
        unsigned cores = target->cluster[machine.cluster_count].cores;
        /* A thread that seldom runs takes no share of the caches. */
        double crowd = ceil(parallelism * platform->instances - 0.25 - machine.cores);
        machine.clusters[machine.cluster_count].cores = cores;
        machine.clusters[machine.cluster_count].crowd = (unsigned)fmin(fmax(crowd, 1), cores);
        machine.cores += cores;
    }
    return machine;
}

struct bf_topology bf_topology_among(const struct bf_platform *platform, double parallelism)
{
    return bf_topology_of(platform, parallelism + platform->neighbours / platform->instances);
}

struct bf_memory_system bf_crowded_memory(const struct bf_platform *platform, const struct bf_topology *machine,
                                          unsigned cluster, double common_share)
{
    return bf_memory_system_shared(platform->memory[cluster], platform->target.cluster + cluster,
                                   machine->clusters[cluster].crowd, common_share);
}

/* A soft limit, because queues lengthen before a channel is full. One core's own were measured with its speed. */
double bf_dram_slowdown(const struct bf_topology *machine, double bytes_per_second, double heaviest)
{
    if (!(bytes_per_second > heaviest))
        return 1;
    double load = bytes_per_second / machine->dram_bytes_per_second;
    return fmin(sqrt(sqrt(1 + load * load * load * load)), bytes_per_second / heaviest);
}

double bf_throughput(const struct bf_topology *machine, unsigned threads, struct bf_effort alone,
                     const struct bf_effort *crowded)
{
    double best = 1, full_pace = 0, full_traffic = 0, heaviest = 0; /* of the clusters that are already full */
    uint64_t left = alone.seconds > 0 ? (uint64_t)threads * machine->instances : 0;
    for (unsigned cluster = 0; cluster < machine->cluster_count; cluster++) {
        double pace = 0, traffic = 0;
        for (unsigned busy = 1; busy <= machine->clusters[cluster].cores && left; busy++, left--) {
            struct bf_effort each =
                cluster ? crowded[cluster] : bf_effort_among(alone, *crowded, busy, machine->clusters->crowd);
            pace = full_pace + busy * alone.seconds / each.seconds;
            traffic = full_traffic + busy * each.dram_bytes / each.seconds;
            heaviest = fmax(heaviest, each.dram_bytes / each.seconds);
            best = fmax(best, pace / bf_dram_slowdown(machine, traffic, heaviest));
        }
        full_pace = pace;
        full_traffic = traffic;
    }
    return best / machine->instances;
}
