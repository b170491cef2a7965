#include "boards/store.h"

#include <stdlib.h>
#include <string.h>

struct bf_cluster *bf_board_add_cluster(struct bf_board *board, const struct bf_core *core)
{
    struct bf_cluster *cluster = &board->clusters[board->cluster_count++];
    *cluster = (struct bf_cluster){.board = board, .core = core};
    for (int work = 0; work < BF_WORK_COUNT; work++)
        cluster->work_seconds[work] = BF_UNKNOWN;
    for (int peak = 0; peak < BF_PEAK_COUNT; peak++)
        cluster->peak_per_second[peak] = BF_UNKNOWN;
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
    board->userlands = bf_isa_targets();
    for (size_t i = 0; i < board->cluster_count; i++) {
        const struct bf_cluster *cluster = &board->clusters[i];
        board->features &= cluster->core->features;
        board->userlands &= cluster->core->userlands;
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
static bool cap_by_own_reads(struct bf_measured_memory *memory)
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
    struct bf_measured_memory memory = lender->memory;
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

/* Half of a buffer's random reads miss when it is twice the size of the caches. Unknown if the curve is flat. */
static double cached_bytes(const struct bf_measured_memory *memory)
{
    const struct bf_latency_point *first = memory->latency, *beyond = first, *point = first;
    while (beyond->size_bytes < BF_BEYOND_CACHES_BYTES && beyond + 1 < first + memory->latency_count)
        beyond++;
    const double half_ns = beyond->random_extra_ns / 2;
    while (point->random_extra_ns < half_ns)
        point++;
    if (point == first)
        return BF_UNKNOWN;
    const double share = (half_ns - point[-1].random_extra_ns) / (point->random_extra_ns - point[-1].random_extra_ns);
    return point[-1].size_bytes * pow(point->size_bytes / point[-1].size_bytes, share) / 2;
}

void bf_cluster_size_last_cache(struct bf_cluster *cluster)
{
    const bool has_l3 = cluster->l3_bytes > 0;
    struct bf_origin *from = &cluster->origins[has_l3 ? BF_CLUSTER_L3 : BF_CLUSTER_L2];
    const double bytes = cached_bytes(&cluster->memory) - (has_l3 ? cluster->l2_bytes : 0);
    if (from->basis != BF_BASIS_ASSUMED || !(bytes > 2 * cluster->l1d_bytes))
        return;
    *(has_l3 ? &cluster->l3_bytes : &cluster->l2_bytes) = exp2(round(log2(bytes)));
    from->source = "from its latency curve";
}

static void add_assumption(GPtrArray *sources, GPtrArray *figures, const char *figure, struct bf_origin origin)
{
    if (origin.basis != BF_BASIS_ASSUMED)
        return;
    unsigned index = 0;
    if (!g_ptr_array_find_with_equal_func(sources, origin.source, g_str_equal, &index)) {
        g_ptr_array_add(sources, (char *)origin.source);
        g_ptr_array_add(figures, g_strdup(figure));
    } else if (!strstr(figures->pdata[index], figure)) {
        g_autofree char *earlier = figures->pdata[index];
        figures->pdata[index] = g_strjoin(", ", earlier, figure, NULL);
    }
}

char *bf_board_assumptions(const struct bf_board *board)
{
    static const char *const names[] = {[BF_CLUSTER_CORES] = "number of cores",
                                        [BF_CLUSTER_CORES_PER_L2] = "sharing of L2",
                                        [BF_CLUSTER_MHZ] = "clock",
                                        [BF_CLUSTER_L1I] = "L1 size",
                                        [BF_CLUSTER_L1D] = "L1 size",
                                        [BF_CLUSTER_L2] = "L2 size",
                                        [BF_CLUSTER_L3] = "L3 size",
                                        [BF_CLUSTER_BANDWIDTH] = "memory bandwidth",
                                        [BF_CLUSTER_LATENCY] = "memory latency",
                                        [BF_CLUSTER_WORK] = "the core's usual speed"};
    g_autoptr(GPtrArray) sources = g_ptr_array_new(), figures = g_ptr_array_new_with_free_func(g_free);
    for (const struct bf_cluster *c = board->clusters; c < board->clusters + board->cluster_count; c++) {
        if (c->stands_for) {
            g_autofree char *like = g_strdup_printf("%s performs like a %s", c->stands_for, c->core->name);
            add_assumption(sources, figures, like,
                           (struct bf_origin){BF_BASIS_ASSUMED, "the nearest that is modelled"});
        }
        for (size_t figure = 0; figure < G_N_ELEMENTS(names); figure++)
            add_assumption(sources, figures, names[figure], c->origins[figure]);
    }
    add_assumption(sources, figures, board->features & BF_FEATURE(CRYPTO) ? "crypto extension" : "no crypto extension",
                   board->origins[BF_BOARD_CRYPTO]);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < sources->len; i++)
        g_string_append_printf(text, "%s%s (%s)", i ? "; " : "", (char *)figures->pdata[i], (char *)sources->pdata[i]);
    return g_string_free(text, sources->len == 0);
}

struct bf_target bf_target_of_board(const struct bf_board *board)
{
    return (struct bf_target){
        .board = board, .cluster = board->clusters, .whole_board = true, .mhz = board->clusters[0].mhz};
}
