#include "model/sched/pace.h"

#include <glib.h>

/* Below this, threads overlap too little for their effect on each other to be worth a second replay. */
static const double serial_parallelism = 1.05;

unsigned bf_target_cores(const struct bf_target *target)
{
    if (!target->whole_board)
        return target->cluster->cores;
    unsigned cores = 0;
    for (size_t i = 0; i < target->board->cluster_count; i++)
        cores += target->board->clusters[i].cores;
    return cores;
}

/* A soft minimum, because queues lengthen before a channel is full. */
static double within_bandwidth(double pace, double dram_bytes_per_second, double limit)
{
    return pace / pow(1 + pow(dram_bytes_per_second / limit, 4), 0.25);
}

static double *pace_of_threads(const struct bf_platform *platform, struct bf_thread_cost alone, double parallelism,
                               bf_cost_function *cost, void *context)
{
    const struct bf_target *target = &platform->target;
    unsigned cores = bf_target_cores(target), filled = 0;
    double *pace = g_new(double, cores);
    double limit = bf_board_bytes_per_second(target->board) * platform->memory->dram_speed;
    double full_pace = 0, full_traffic = 0; /* of the clusters that are already full */
    for (const struct bf_cluster *cluster = target->cluster; filled < cores; cluster++) {
        unsigned crowd = (unsigned)CLAMP(ceil(parallelism - 0.25 - filled), 1, cluster->cores);
        struct bf_thread_cost crowded = alone;
        if (parallelism > serial_parallelism && alone.seconds > 0) {
            struct bf_memory_system memory =
                bf_memory_system_shared(platform->memory[cluster - target->cluster], cluster, crowd);
            crowded = cost(context, cluster, &memory);
        }
        double threads_pace = 0, traffic = 0;
        for (unsigned threads = 1; threads <= cluster->cores; threads++) {
            /* On the first cluster the cost grows from `alone` to `crowded` as threads are added. */
            double share = cluster == target->cluster && threads < crowd ? (threads - 1.0) / (crowd - 1) : 1;
            double seconds = fmax(alone.seconds + share * (crowded.seconds - alone.seconds), G_MINDOUBLE);
            double bytes = alone.dram_bytes + share * (crowded.dram_bytes - alone.dram_bytes);
            threads_pace = full_pace + threads * fmax(alone.seconds, G_MINDOUBLE) / seconds;
            traffic = full_traffic + threads * bytes / seconds;
            pace[filled] = filled ? fmax(pace[filled - 1], within_bandwidth(threads_pace, traffic, limit)) : 1;
            filled++;
        }
        full_pace = threads_pace;
        full_traffic = traffic;
    }
    return pace;
}

double *bf_pace_of(const struct bf_platform *platform, struct bf_thread_cost alone, double parallelism,
                   bf_cost_function *cost, void *context)
{
    size_t cores = bf_target_cores(&platform->target), instances = platform->instances;
    double *pace = pace_of_threads(platform, alone, parallelism * (double)instances, cost, context);
    /* For each thread that one instance runs, every other runs one too. */
    for (size_t threads = 1; threads <= cores; threads++)
        pace[threads - 1] = pace[MIN(threads * instances, cores) - 1] / (double)instances;
    return pace;
}
