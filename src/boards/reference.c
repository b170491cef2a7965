/* Reads the reference database into a catalog. The loader has judged the figures; this guards only against a file
 * that is damaged or was made by another build. */
#include "boards/sql.h"
#include "boards/store.h"
#include "util/names.h"

#include <string.h>

enum { KIB = 1024, MIB = 1024 * 1024, MB = 1000 * 1000 };

struct reading {
    struct bf_catalog *catalog;
    sqlite3_stmt *row;
    size_t timing_count, parameter_count;
    GPtrArray *pipes; /* the names that the current core's timings have used */
    const struct bf_core *pipes_of;
};

static const char *text(const struct reading *r, int column)
{
    const char *cell = bf_sql_text(r->row, column);
    return cell ? cell : "";
}

static const char *kept(const struct reading *r, int column)
{
    return bf_catalog_keep(r->catalog, text(r, column));
}

static double figure(const struct reading *r, int column)
{
    return bf_sql_figure(r->row, column);
}

static bool yes(const struct reading *r, int column)
{
    return g_str_equal(text(r, column), "yes");
}

static enum bf_basis basis(const struct reading *r, int column)
{
    const int index = bf_name_index(bf_basis_names, BF_BASIS_COUNT, text(r, column));
    return index < 0 ? BF_BASIS_ASSUMED : (enum bf_basis)index;
}

/* From the last two columns. */
static struct bf_origin origin(const struct reading *r)
{
    const int count = sqlite3_column_count(r->row);
    return (struct bf_origin){basis(r, count - 2), kept(r, count - 1)};
}

static struct bf_core *core_at(const struct reading *r, int column)
{
    const char *id = text(r, column);
    for (unsigned i = 0; i < r->catalog->cores->len; i++) {
        struct bf_core *core = r->catalog->cores->pdata[i];
        if (g_str_equal(core->id, id))
            return core;
    }
    return NULL;
}

static struct bf_board *board_at(const struct reading *r, int column)
{
    return g_hash_table_lookup(r->catalog->boards_by_id, text(r, column));
}

/* From a board's column and the core's that follows it. */
static struct bf_cluster *cluster_at(const struct reading *r, int column)
{
    const struct bf_board *board = board_at(r, column);
    return board ? bf_board_cluster(board, core_at(r, column + 1)) : NULL;
}

/* Takes the figure if this row has it. */
static void take(const struct reading *r, int column, double unit, double *value, struct bf_origin *from)
{
    if (!bf_known(figure(r, column)))
        return;
    *value = figure(r, column) * unit;
    *from = origin(r);
}

static bool read_core(struct reading *r)
{
    struct bf_core *core = g_new(struct bf_core, 1);
    *core = (struct bf_core){.id = kept(r, 0),
                             .name = kept(r, 1),
                             .midr_part = g_ascii_strtoull(text(r, 2), NULL, 16),
                             .dmips_per_mhz = figure(r, 5),
                             .dmips_origin = origin(r)};
    g_ptr_array_add(r->catalog->cores, core);
    g_auto(GStrv) userlands = g_strsplit(text(r, 3), "|", -1), features = g_strsplit(text(r, 4), "|", -1);
    for (char **name = userlands; *name; name++)
        core->userlands |= BF_ISA_BIT(bf_isa_named(*name));
    for (char **name = features; *name; name++) {
        const int feature = bf_name_index(bf_feature_names, BF_FEATURE_COUNT, *name);
        if (feature < 0)
            return false;
        core->features |= 1U << feature;
    }
    return true;
}

static bool read_parameter(struct reading *r)
{
    struct bf_core *core = core_at(r, 0);
    const int parameter = bf_name_index(bf_core_parameter_names, BF_CORE_PARAMETER_COUNT, text(r, 1));
    if (!core || parameter < 0)
        return false;
    core->parameters[parameter] = figure(r, 2);
    core->parameter_basis[parameter] = basis(r, 3);
    r->parameter_count++;
    return true;
}

/* 0 if there are too many. */
static uint16_t pipe_set(struct reading *r, const struct bf_core *core, const char *list)
{
    if (r->pipes_of != core)
        g_ptr_array_set_size(r->pipes, 0);
    r->pipes_of = core;
    uint16_t set = 0;
    g_auto(GStrv) names = g_strsplit(list, "|", -1);
    for (char **name = names; *name; name++) {
        unsigned bit = 0;
        if (!g_ptr_array_find_with_equal_func(r->pipes, *name, g_str_equal, &bit)) {
            bit = r->pipes->len;
            g_ptr_array_add(r->pipes, g_strdup(*name));
        }
        if (bit >= BF_MAX_PIPES)
            return 0;
        set |= 1U << bit;
    }
    return set;
}

static bool read_timing(struct reading *r)
{
    struct bf_core *core = core_at(r, 0);
    const int op = bf_name_index(bf_op_names, BF_OP_COUNT, text(r, 1));
    if (!core || op < 0)
        return false;
    core->timings[op] = (struct bf_timing){.latency = figure(r, 2),
                                           .late_latency = figure(r, 3),
                                           .per_cycle = figure(r, 4),
                                           .pipes = pipe_set(r, core, text(r, 5)),
                                           .slots = sqlite3_column_int(r->row, 6),
                                           .basis = basis(r, 7)};
    core->timings[op].second_pipes = pipe_set(r, core, text(r, 8));
    r->timing_count++;
    return core->timings[op].pipes != 0;
}

static bool read_board(struct reading *r)
{
    struct bf_board *board = bf_catalog_new_board(r->catalog, text(r, 0));
    g_ptr_array_add(r->catalog->boards, board);
    g_hash_table_insert(r->catalog->boards_by_id, (char *)board->id, board);
    board->name = kept(r, 1);
    board->soc = kept(r, 2);
    board->soc_name = kept(r, 3);
    board->featured = yes(r, 4);
    board->throttles = yes(r, 5);
    board->features = yes(r, 6) ? BF_FEATURE(CRYPTO) : 0;
    board->origins[BF_BOARD_CRYPTO] = origin(r);
    return true;
}

static void take_count(const struct reading *r, int column, unsigned *count, struct bf_origin *from)
{
    if (!bf_known(figure(r, column)))
        return;
    *count = sqlite3_column_int(r->row, column);
    *from = origin(r);
}

static bool read_cluster(struct reading *r)
{
    struct bf_board *board = board_at(r, 0);
    const struct bf_core *core = core_at(r, 1);
    if (!board || !core)
        return false;
    struct bf_cluster *cluster = bf_board_cluster(board, core);
    if (!cluster) {
        if (board->cluster_count == BF_MAX_CLUSTERS)
            return false;
        cluster = bf_board_add_cluster(board, core);
    }
    struct bf_origin *from = cluster->origins;
    take_count(r, 2, &cluster->cores, &from[BF_CLUSTER_CORES]);
    take_count(r, 3, &cluster->cores_per_l2, &from[BF_CLUSTER_CORES_PER_L2]);
    take(r, 4, 1, &cluster->mhz, &from[BF_CLUSTER_MHZ]);
    take(r, 5, KIB, &cluster->l1i_bytes, &from[BF_CLUSTER_L1I]);
    take(r, 6, KIB, &cluster->l1d_bytes, &from[BF_CLUSTER_L1D]);
    take(r, 7, KIB, &cluster->l2_bytes, &from[BF_CLUSTER_L2]);
    take(r, 8, KIB, &cluster->l3_bytes, &from[BF_CLUSTER_L3]);
    take(r, 9, 1, &board->bus_bits, &board->origins[BF_BOARD_BUS]);
    if (*text(r, 10)) {
        board->dram = kept(r, 10);
        board->origins[BF_BOARD_DRAM] = origin(r);
    }
    return true;
}

static bool settle_clusters(struct reading *r)
{
    struct bf_board *board = board_at(r, 0);
    if (!board || board->cluster_count == 0)
        return false;
    bf_board_sort_clusters(board);
    bf_board_derive(board, board->features & BF_FEATURE(CRYPTO));
    return true;
}

static bool read_facts(struct reading *r)
{
    struct bf_board *board = board_at(r, 0);
    if (!board)
        return false;
    take(r, 1, 1, &board->clusters[0].mhz, &board->clusters[0].origins[BF_CLUSTER_MHZ]);
    take(r, 2, 1, &board->idle_watts, &board->origins[BF_BOARD_IDLE_WATTS]);
    take(r, 3, 1, &board->load_watts, &board->origins[BF_BOARD_LOAD_WATTS]);
    take(r, 4, 1, &board->price_usd, &board->origins[BF_BOARD_PRICE]);
    board->price_year = bf_known_or(figure(r, 5), board->price_year);
    g_auto(GStrv) sizes = g_strsplit(text(r, 6), "|", -1);
    for (char **size = sizes; *size && board->ram_option_count < BF_MAX_RAM_OPTIONS; size++) {
        bf_board_add_ram_option(board, g_ascii_strtod(*size, NULL) * MIB);
        board->origins[BF_BOARD_RAM] = origin(r);
    }
    return true;
}

static bool read_bandwidth(struct reading *r)
{
    struct bf_cluster *cluster = cluster_at(r, 0);
    if (!cluster)
        return false;
    cluster->memory = (struct bf_measured_memory){.origin = BF_MEMORY_OWN,
                                                  .measured_on = cluster,
                                                  .measured_mhz = figure(r, 2),
                                                  .copy_bytes_per_second = figure(r, 3) * MB,
                                                  .fill_bytes_per_second = figure(r, 4) * MB};
    cluster->origins[BF_CLUSTER_BANDWIDTH] = origin(r);
    return true;
}

static bool read_latency(struct reading *r)
{
    struct bf_cluster *cluster = cluster_at(r, 0);
    if (!cluster)
        return false;
    struct bf_measured_memory *memory = &cluster->memory;
    const struct bf_latency_point point = {figure(r, 2) * KIB, figure(r, 3), figure(r, 4), figure(r, 5)};
    if (memory->latency_count == 0)
        cluster->origins[BF_CLUSTER_LATENCY] = origin(r);
    memory->latency = bf_catalog_append(r->catalog, memory->latency, &memory->latency_count, &point, sizeof point);
    return true;
}

static bool read_reads(struct reading *r)
{
    struct bf_cluster *cluster = cluster_at(r, 0);
    if (!cluster)
        return false;
    struct bf_measured_memory *memory = &cluster->memory;
    const struct bf_read_point point = {figure(r, 2) * KIB, figure(r, 3) * MB};
    memory->reads = bf_catalog_append(r->catalog, memory->reads, &memory->read_count, &point, sizeof point);
    cluster->origins[BF_CLUSTER_READS] = origin(r);
    return true;
}

static bool read_loan(struct reading *r)
{
    struct bf_cluster *cluster = cluster_at(r, 0);
    const struct bf_cluster *lender = cluster_at(r, 2);
    if (!cluster || !lender || !lender->memory.measured_on)
        return false;
    bf_cluster_borrow_memory(r->catalog, cluster, lender);
    return true;
}

static bool read_rating(struct reading *r)
{
    struct bf_board *board = board_at(r, 0);
    if (!board)
        return false;
    const struct bf_rating rating = {.benchmark = kept(r, 1),
                                     .unit = kept(r, 2),
                                     .cores = kept(r, 3),
                                     .compiler = *text(r, 4) ? kept(r, 4) : NULL,
                                     .value = figure(r, 5),
                                     .mhz = figure(r, 6),
                                     .threads = figure(r, 7),
                                     .origin = origin(r)};
    board->ratings = bf_catalog_append(r->catalog, board->ratings, &board->rating_count, &rating, sizeof rating);
    return true;
}

/* Each step builds on those before it. */
static const struct {
    bool (*read)(struct reading *);
    const char *sql;
} steps[] = {
    {read_core, "SELECT core, name, midr_part, userlands, features, dmips_per_mhz, basis, source FROM cores"},
    {read_parameter, "SELECT core, parameter, value, basis FROM resolved_parameters"},
    {read_timing, "SELECT core, op, latency, late_latency, per_cycle, pipes, slots, basis, second_pipes "
                  "FROM resolved_timings JOIN ops USING (op) ORDER BY core, ops.rowid"},
    {read_board, "SELECT board, b.name, soc, s.name, featured, throttled, crypto, s.basis, s.source "
                 "FROM boards b JOIN socs s USING (soc) ORDER BY board"},
    {read_cluster, "SELECT board, core, cores, cores_per_l2, mhz, l1i_kib, l1d_kib, l2_kib, l3_kib, bus_bits, dram, "
                   "c.basis, c.source FROM boards JOIN clusters c USING (soc)"},
    {settle_clusters, "SELECT board FROM boards"},
    {read_facts, "SELECT board, mhz, idle_watts, load_watts, price_usd, price_year, ram_mib, basis, source "
                 "FROM board_facts"},
    {read_bandwidth, "SELECT board, core, mhz, copy_mb_s, fill_mb_s, basis, source FROM memory_bandwidth"},
    {read_latency, "SELECT board, core, size_kib, random_extra_ns, random_dual_extra_ns, chase_ns, basis, source "
                   "FROM memory_latency WHERE random_extra_ns IS NOT NULL "
                   "ORDER BY board, core, size_kib"},
    {read_reads, "SELECT board, core, size_kib, read_mb_s, basis, source FROM memory_reads "
                 "ORDER BY board, core, size_kib"},
    {read_loan, "SELECT DISTINCT board, core, memory_from, core FROM boards JOIN clusters USING (soc) "
                "WHERE memory_from IS NOT NULL"},
    {read_rating, "SELECT board, benchmark, unit, cores, compiler, value, mhz, threads, basis, source FROM ratings "
                  "WHERE board IS NOT NULL ORDER BY board, benchmark, threads, line"},
};

static int refuse(const char *path, const char *cause, struct bf_error *err)
{
    return bf_error_set(err, "cannot read the reference database %s: %s; build or install boardfit again", path, cause);
}

int bf_read_reference(struct bf_catalog *catalog, const char *path, struct bf_error *err)
{
    static const char mismatch[] = "it does not match this program";
    g_autoptr(sqlite3) db = NULL;
    if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return refuse(path, sqlite3_errmsg(db), err);
    g_autoptr(GPtrArray) pipes = g_ptr_array_new_with_free_func(g_free);
    struct reading reading = {.catalog = catalog, .pipes = pipes};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(sqlite3_stmt) row = reading.row = bf_sql_prepare(db, steps[i].sql);
        int step;
        while ((step = sqlite3_step(row)) == SQLITE_ROW)
            if (!steps[i].read(&reading))
                return refuse(path, mismatch, err);
        if (step != SQLITE_DONE)
            return refuse(path, sqlite3_errmsg(db), err);
    }
    const size_t cores = catalog->cores->len;
    if (reading.timing_count != cores * BF_OP_COUNT || reading.parameter_count != cores * BF_CORE_PARAMETER_COUNT)
        return refuse(path, mismatch, err);
    return 0;
}
