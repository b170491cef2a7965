#include "model/memory/memory_system.h"

#include "profile/trace.h"

enum { MAX_POINTS = 32, SWEEPS = 60 };

/* The mean of the miss probability over distances uniform in (0, size), as random reads of a buffer have them. It
 * is the integral of x^4 / (1 + x^4). */
static double random_miss_share(double size, double capacity)
{
    double x = size / capacity, root2 = sqrt(2);
    double hits = log((x * x + root2 * x + 1) / (x * x - root2 * x + 1)) / (4 * root2) +
                  (atan(root2 * x + 1) + atan(root2 * x - 1)) / (2 * root2);
    return 1 - hits / x;
}

/* How often a random read of the buffer pays each term. */
static void term_shares(const struct bf_core *core, const double *capacity, double size, double *shares)
{
    double past[BF_LEVEL_DRAM];
    for (int level = 0; level < BF_LEVEL_DRAM; level++)
        past[level] = random_miss_share(size, capacity[level]);
    double pages = size / BF_PAGE_BYTES;
    double entries = fmax(core->parameters[BF_CORE_L2_TLB_ENTRIES], core->parameters[BF_CORE_L1_TLB_ENTRIES]);
    shares[BF_TERM_L2] = past[BF_LEVEL_L1] - past[BF_LEVEL_L2];
    shares[BF_TERM_L3] = past[BF_LEVEL_L2] - past[BF_LEVEL_L3];
    shares[BF_TERM_DRAM] = past[BF_LEVEL_L3];
    shares[BF_TERM_WALK] = fmax(0, 1 - entries / pages);
    shares[BF_TERM_FAR_WALK] = shares[BF_TERM_WALK] * fmin(pages / BF_FAR_WALK_PAGES, 2) / 2;
}

static void nominal_capacities(const struct bf_cluster *cluster, double last_level_scale, double *capacity)
{
    bool has_l3 = cluster->l3_bytes > 0;
    capacity[BF_LEVEL_L1] = cluster->l1d_bytes;
    capacity[BF_LEVEL_L2] = fmax(cluster->l1d_bytes, cluster->l2_bytes * (has_l3 ? 1 : last_level_scale));
    capacity[BF_LEVEL_L3] = capacity[BF_LEVEL_L2] + cluster->l3_bytes * last_level_scale;
}

/* Bounded least squares on relative error, by coordinate descent. */
static struct bf_latency_fit fit_latencies(const struct bf_cluster *measured, double last_level_scale)
{
    struct bf_latency_fit fit = {.last_level_scale = last_level_scale};
    double capacity[BF_LEVEL_DRAM];
    nominal_capacities(measured, last_level_scale, capacity);
    const struct bf_measured_memory *memory = &measured->memory;
    const double *core = measured->core->parameters;
    double cycle_ns = 1e3 / memory->measured_mhz;
    double l2_ns = (core[BF_CORE_L2_LATENCY] - core[BF_CORE_L1_LATENCY]) * cycle_ns;
    const double low[BF_TERM_COUNT] = {0.7 * l2_ns, l2_ns, 40, 8 * cycle_ns, 0};
    const double high[BF_TERM_COUNT] = {2 * l2_ns, 80, 1000, 60, 300};

    size_t points = MIN(memory->latency_count, MAX_POINTS);
    double shares[MAX_POINTS][BF_TERM_COUNT], residual[MAX_POINTS], weight[MAX_POINTS];
    for (size_t i = 0; i < points; i++) {
        const struct bf_latency_point *point = &memory->latency[i];
        term_shares(measured->core, capacity, point->size_bytes, shares[i]);
        double l1_tlb_share = fmax(0, 1 - core[BF_CORE_L1_TLB_ENTRIES] * BF_PAGE_BYTES / point->size_bytes);
        residual[i] = point->random_extra_ns - l1_tlb_share * core[BF_CORE_L1_TLB_MISS] * cycle_ns;
        weight[i] = pow(point->random_extra_ns + 10, -2);
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int term = 0; term < BF_TERM_COUNT; term++) {
            double slope = 0, curvature = 1e-12;
            for (size_t i = 0; i < points; i++) {
                slope += weight[i] * shares[i][term] * residual[i];
                curvature += weight[i] * shares[i][term] * shares[i][term];
            }
            double step = CLAMP(fit.ns[term] + slope / curvature, low[term], high[term]) - fit.ns[term];
            fit.ns[term] += step;
            for (size_t i = 0; i < points; i++)
                residual[i] -= step * shares[i][term];
        }
    for (size_t i = 0; i < points; i++)
        fit.error += weight[i] * residual[i] * residual[i];
    return fit;
}

struct bf_latency_fit bf_latency_fit_of(const struct bf_cluster *measured)
{
    static const double scales[] = {1, 0.84, 1.19, 0.71, 1.41, 0.59, 0.5, 2};
    struct bf_latency_fit best = {.last_level_scale = 1, .error = INFINITY};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        struct bf_latency_fit fit = fit_latencies(measured, scales[i]);
        if (fit.error < best.error)
            best = fit;
    }
    return best;
}

/* A copy takes the time of a read plus that of a write, and a fill that of a write alone. Where the two overlap, the
 * difference is too small to believe. */
static double read_seconds_per_byte(const struct bf_measured_memory *memory)
{
    double copy = 1 / memory->copy_bytes_per_second;
    return fmax(copy - 1 / memory->fill_bytes_per_second, 0.45 * copy);
}

struct bf_memory_system bf_memory_system_from_fit(const struct bf_cluster *cluster, struct bf_latency_fit fit,
                                                  double mhz, double dram_speed)
{
    const struct bf_measured_memory *measured = &cluster->memory;
    struct bf_memory_system memory = {.fit = fit, .hertz = mhz * 1e6, .dram_speed = dram_speed, .users_per_fetch = 1};
    nominal_capacities(cluster, fit.last_level_scale, memory.capacity_bytes);

    /* Caches run with the core's clock. DRAM keeps its own time. */
    double then = measured->measured_mhz / 1e3, now = mhz / 1e3 / dram_speed;
    memory.extra_cycles[BF_LEVEL_L2] = fit.ns[BF_TERM_L2] * then;
    memory.extra_cycles[BF_LEVEL_L3] = fit.ns[BF_TERM_L3] * then;
    double cache_ns = fit.ns[measured->measured_on->l3_bytes > 0 ? BF_TERM_L3 : BF_TERM_L2];
    memory.extra_cycles[BF_LEVEL_DRAM] = cache_ns * then + fmax(fit.ns[BF_TERM_DRAM] - cache_ns, 0) * now;
    memory.walk_cycles = fit.ns[BF_TERM_WALK] * then;
    memory.far_walk_cycles = fit.ns[BF_TERM_FAR_WALK] * now;
    memory.read_cycles_per_byte = read_seconds_per_byte(measured) * memory.hertz / dram_speed;
    memory.write_cycles_per_byte = memory.hertz / measured->fill_bytes_per_second / dram_speed;
    return memory;
}

struct bf_memory_system bf_memory_system_of(const struct bf_cluster *cluster, double mhz)
{
    return bf_memory_system_from_fit(cluster, bf_latency_fit_of(cluster->memory.measured_on), mhz, 1);
}

struct bf_memory_system bf_memory_system_shared(struct bf_memory_system alone, const struct bf_cluster *cluster,
                                                unsigned threads, double common_share)
{
    struct bf_memory_system shared = alone;
    double *capacity = shared.capacity_bytes;
    double l3_bytes = capacity[BF_LEVEL_L3] - capacity[BF_LEVEL_L2];
    /* The kernel spreads threads over the L2 caches. */
    double per_l2 = fmax(1, (double)MIN(threads, cluster->cores) * cluster->cores_per_l2 / cluster->cores);
    /* A line that several want takes its room once, and is fetched once. */
    double l2_users = 1 + common_share * (per_l2 - 1), l3_users = 1 + common_share * (threads - 1);
    capacity[BF_LEVEL_L2] = fmax(capacity[BF_LEVEL_L1], capacity[BF_LEVEL_L2] * l2_users / per_l2);
    capacity[BF_LEVEL_L3] = capacity[BF_LEVEL_L2] + l3_bytes * l3_users / threads;
    shared.users_per_fetch = l3_bytes > 0 ? l3_users : l2_users;
    shared.read_cycles_per_byte /= shared.users_per_fetch;
    return shared;
}

double bf_board_bytes_per_second(const struct bf_board *board)
{
    /* On five of the six boards of db/ratings.csv that have both, STREAM's triad on all cores is 1.65 to 1.95 times one
     * core's copy. The sixth has many channels, and is far faster. */
    const double triad_per_copy = 1.8;
    double best = 0;
    for (size_t i = 0; i < board->cluster_count; i++)
        best = fmax(best, triad_per_copy * board->clusters[i].memory.copy_bytes_per_second);
    for (size_t i = 0; i < board->rating_count; i++) {
        const struct bf_rating *rating = &board->ratings[i];
        if (g_str_equal(rating->benchmark, "stream-triad") && rating->threads > 1)
            best = fmax(best, rating->value * 1e6);
    }
    return best;
}

double bf_tlb_cycles(const struct bf_memory_system *memory, const struct bf_core *core, double page_distance)
{
    double l1_entries = core->parameters[BF_CORE_L1_TLB_ENTRIES];
    double last_entries = fmax(core->parameters[BF_CORE_L2_TLB_ENTRIES], l1_entries);
    double cycles = page_distance >= l1_entries ? core->parameters[BF_CORE_L1_TLB_MISS] : 0;
    if (page_distance >= last_entries)
        cycles += memory->walk_cycles + memory->far_walk_cycles * fmin(page_distance / BF_FAR_WALK_PAGES, 1);
    return cycles;
}
