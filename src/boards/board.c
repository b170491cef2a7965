#include "boards/store.h"

#include <stdlib.h>

struct bf_cluster *bf_board_add_cluster(struct bf_board *board, const struct bf_core *core)
{
    struct bf_cluster *cluster = &board->clusters[board->cluster_count++];
    *cluster = (struct bf_cluster){.board = board, .core = core};
    for (int work = 0; work < BF_WORK_COUNT; work++)
        cluster->work_seconds[work] = BF_UNKNOWN;
    return cluster;
}

struct bf_cluster *bf_board_cluster(const struct bf_board *board, const struct bf_core *core)
{
    for (size_t i = 0; i < board->cluster_count; i++)
        if (board->clusters[i].core == core)
            return (struct bf_cluster *)&board->clusters[i];
    return NULL;
}

static int faster_first(const void *left, const void *right)
{
    const struct bf_cluster *a = left, *b = right;
    const double difference = b->mhz * b->core->dmips_per_mhz - a->mhz * a->core->dmips_per_mhz;
    return (difference > 0) - (difference < 0);
}

void bf_board_sort_clusters(struct bf_board *board)
{
    qsort(board->clusters, board->cluster_count, sizeof board->clusters[0], faster_first);
}

void bf_board_derive(struct bf_board *board, bool crypto)
{
    board->features = ~0U;
    board->runs_arm64 = board->runs_armhf = true;
    for (size_t i = 0; i < board->cluster_count; i++) {
        struct bf_cluster *cluster = &board->clusters[i];
        cluster->cache_basis = MAX(cluster->origins[BF_CLUSTER_L2].basis, cluster->origins[BF_CLUSTER_L3].basis);
        board->features &= cluster->core->features;
        board->runs_arm64 &= cluster->core->runs_arm64;
        board->runs_armhf &= cluster->core->runs_armhf;
    }
    if (crypto)
        board->features |= BF_FEATURE(CRYPTO);
}

void bf_board_add_ram_option(struct bf_board *board, double bytes)
{
    size_t place = board->ram_option_count++;
    for (; place > 0 && board->ram_options_bytes[place - 1] > bytes; place--)
        board->ram_options_bytes[place] = board->ram_options_bytes[place - 1];
    board->ram_options_bytes[place] = bytes;
}

/* A copy cannot outrun the reads that feed it, so a board's own reading speed caps what it borrows. */
static bool cap_by_own_reads(struct bf_memory *memory)
{
    if (memory->read_count == 0)
        return false;
    const double share = memory->reads[memory->read_count - 1].bytes_per_second / memory->copy_bytes_per_second;
    if (share >= 1)
        return false;
    memory->copy_bytes_per_second *= share;
    memory->fill_bytes_per_second *= share;
    return true;
}

void bf_cluster_borrow_memory(struct bf_catalog *catalog, struct bf_cluster *cluster, const struct bf_cluster *lender)
{
    struct bf_memory memory = lender->memory;
    const struct bf_board *measured = memory.measured_on->board;
    const bool same_soc = g_str_equal(cluster->board->soc, measured->soc) && cluster->core == memory.measured_on->core;
    memory.origin = same_soc ? BF_MEMORY_SAME_SOC : BF_MEMORY_SIMILAR_SOC;
    memory.reads = cluster->memory.reads;
    memory.read_count = cluster->memory.read_count;
    const bool capped = cap_by_own_reads(&memory);
    cluster->memory = memory;

    g_autofree char *latency =
        g_strdup_printf("as measured on %s, which has %s SoC", measured->id, same_soc ? "the same" : "a similar");
    g_autofree char *bandwidth =
        g_strconcat(latency, capped ? ", scaled down to this board's own reading speed" : "", NULL);
    cluster->origins[BF_CLUSTER_LATENCY] = (struct bf_origin){BF_BASIS_ASSUMED, bf_catalog_keep(catalog, latency)};
    cluster->origins[BF_CLUSTER_BANDWIDTH] = (struct bf_origin){BF_BASIS_ASSUMED, bf_catalog_keep(catalog, bandwidth)};
}

struct bf_target bf_target_of_board(const struct bf_board *board)
{
    return (struct bf_target){
        .board = board, .cluster = board->clusters, .whole_board = true, .mhz = board->clusters[0].mhz};
}
