#include "boards/own_board.h"

#include "boards/own_cell.h"
#include "boards/store.h"
#include "util/names.h"

enum { KIB = 1024, MIB = 1024 * 1024, MB = 1000 * 1000 };

struct build {
    struct bf_catalog *catalog;
    const struct bf_own_board *own;
    const struct bf_board *base; /* or NULL */
    bool replaces_base;          /* it has the same id, so what was known of that board still is */
    struct bf_board *board;
    const struct bf_own_row *row; /* the one being read */
    struct bf_own_fault *fault;
};

G_GNUC_PRINTF(3, 4) static int refuse(const struct build *b, enum bf_own_column column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(b->fault->error.message, sizeof b->fault->error.message, format, arguments);
    va_end(arguments);
    b->fault->line = b->row->line;
    b->fault->column = column;
    return -1;
}

static const char *cell(const struct build *b, enum bf_own_column column)
{
    return column < BF_OWN_CORE ? b->own->cells[column] : b->row->cells[column];
}

static double number(const struct build *b, enum bf_own_column column)
{
    return bf_own_number(cell(b, column));
}

static struct bf_origin given(const struct build *b)
{
    struct bf_origin origin = {BF_BASIS_PUBLISHED, "your import"};
    for (int basis = 0; basis < BF_BASIS_COUNT; basis++)
        if (g_strcmp0(cell(b, BF_OWN_BASIS), bf_basis_names[basis]) == 0)
            origin.basis = basis;
    if (cell(b, BF_OWN_SOURCE))
        origin.source = bf_catalog_keep(b->catalog, cell(b, BF_OWN_SOURCE));
    return origin;
}

static struct bf_origin assumed_from(const struct build *b, const struct bf_board *other)
{
    g_autofree char *source = g_strconcat("as on ", other->id, NULL);
    return (struct bf_origin){BF_BASIS_ASSUMED, bf_catalog_keep(b->catalog, source)};
}

/* The row's figure, if it has one. One that only repeats what is known keeps its origin. */
static double take(const struct build *b, enum bf_own_column column, double unit, double inherited,
                   struct bf_origin *from)
{
    const double figure = number(b, column) * unit;
    if (!bf_known(figure))
        return inherited;
    if (figure != inherited || from->basis == BF_BASIS_ASSUMED)
        *from = given(b);
    return figure;
}

static int find_base(struct build *b)
{
    const char *name = cell(b, BF_OWN_BASED_ON);
    b->base = g_hash_table_lookup(b->catalog->boards_by_id, b->own->id);
    if (name) {
        struct bf_target target;
        struct bf_error cause;
        if (bf_catalog_resolve(b->catalog, name, &target, &cause) != 0)
            return refuse(b, BF_OWN_BASED_ON, "it must be one of boardfit's own boards: %s", cause.message);
        b->base = target.board;
    }
    b->replaces_base = b->base && g_str_equal(b->base->id, b->own->id);
    return 0;
}

/* In doublings. Nothing else makes up for another core, and nothing but that for another SoC. */
static double unlikeness(const struct build *b, const struct bf_core *core, const struct bf_cluster *other)
{
    const double mhz = bf_known_or(number(b, BF_OWN_MHZ), other->mhz);
    const double cores = bf_known_or(number(b, BF_OWN_CORES), other->cores);
    const double l2 = bf_known_or(number(b, BF_OWN_L2) * KIB, other->l2_bytes);
    const double of_core =
        other->core == core ? 0 : 1000 * (1 + fabs(log2(core->dmips_per_mhz / other->core->dmips_per_mhz)));
    const double of_soc = g_str_equal(other->board->soc, b->board->soc) ? 0 : 100;
    return of_core + of_soc + 2 * fabs(log2(mhz / other->mhz)) + fabs(log2(cores / other->cores)) +
           fabs(log2((l2 + 64 * KIB) / (other->l2_bytes + 64 * KIB))) + (double)other->board->cluster_count;
}

/* The listed cluster that supplies whatever the row leaves out. */
static const struct bf_cluster *find_pattern(const struct build *b, const struct bf_core *core)
{
    const struct bf_cluster *best = b->base ? bf_board_cluster(b->base, core) : NULL;
    if (best)
        return best;
    double least = INFINITY;
    for (size_t i = 0; i < bf_catalog_count(b->catalog); i++) {
        const struct bf_board *board = bf_catalog_board(b->catalog, i);
        for (const struct bf_cluster *c = board->clusters; c < board->clusters + board->cluster_count; c++) {
            const double distance = c->memory.origin == BF_MEMORY_OWN ? unlikeness(b, core, c) : INFINITY;
            if (!best || distance < least) {
                best = c;
                least = distance;
            }
        }
    }
    return best;
}

static struct bf_cluster *inherit_cluster(const struct build *b, const struct bf_core *core,
                                          const struct bf_cluster *pattern)
{
    struct bf_cluster *cluster = bf_board_add_cluster(b->board, core);
    *cluster = *pattern;
    cluster->board = b->board;
    cluster->core = core;
    const bool same_soc = pattern->core == core && g_str_equal(pattern->board->soc, b->board->soc);
    if (b->replaces_base && pattern->board == b->base)
        return cluster;
    for (int figure = 0; figure < BF_CLUSTER_BANDWIDTH && !same_soc; figure++)
        cluster->origins[figure] = assumed_from(b, pattern->board);
    cluster->memory.reads = NULL;
    cluster->memory.read_count = 0;
    cluster->origins[BF_CLUSTER_READS] = (struct bf_origin){0};
    bf_cluster_borrow_memory(b->catalog, cluster, pattern);
    return cluster;
}

static int take_latency(const struct build *b, struct bf_cluster *cluster)
{
    enum { SIZES, RANDOM, DUAL, CHASE, LISTS };
    double lists[LISTS][BF_OWN_MAX_LIST] = {{0}};
    size_t counts[LISTS];
    for (int list = 0; list < LISTS; list++) {
        counts[list] = bf_own_numbers(cell(b, BF_OWN_LATENCY_SIZES + list), lists[list]);
        if (counts[list] != counts[SIZES] && (counts[list] > 0 || list == RANDOM))
            return refuse(b, BF_OWN_LATENCY_SIZES + list, "it needs one number for each size in latency_kib");
    }
    if (counts[SIZES] == 0)
        return 0;
    for (size_t i = 1; i < counts[SIZES]; i++)
        if (lists[SIZES][i] <= lists[SIZES][i - 1])
            return refuse(b, BF_OWN_LATENCY_SIZES, "the sizes are out of order; list them from small to large");
    if (lists[SIZES][0] > 32 || lists[SIZES][counts[SIZES] - 1] * KIB < BF_BEYOND_CACHES_BYTES)
        return refuse(b, BF_OWN_LATENCY_SIZES, "the sizes must reach from 32 or less to 16384 or more");

    struct bf_measured_memory *memory = &cluster->memory;
    memory->latency = NULL;
    memory->latency_count = 0;
    for (size_t i = 0; i < counts[SIZES]; i++) {
        const struct bf_latency_point point = {lists[SIZES][i] * KIB, lists[RANDOM][i],
                                               counts[DUAL] ? lists[DUAL][i] : BF_UNKNOWN,
                                               counts[CHASE] ? lists[CHASE][i] : BF_UNKNOWN};
        memory->latency = bf_catalog_append(b->catalog, memory->latency, &memory->latency_count, &point, sizeof point);
    }
    memory->origin = BF_MEMORY_OWN;
    memory->measured_on = NULL; /* itself, once the clusters have their places */
    memory->measured_mhz = cluster->mhz;
    cluster->origins[BF_CLUSTER_LATENCY] = given(b);
    if (!cell(b, cluster->l3_bytes > 0 ? BF_OWN_L3 : BF_OWN_L2))
        bf_cluster_size_last_cache(cluster);
    return 0;
}

static int take_throughput(const struct build *b, struct bf_cluster *cluster)
{
    struct bf_origin *from = cluster->origins;
    for (int peak = 0; peak < BF_PEAK_COUNT; peak++)
        cluster->peak_per_second[peak] = take(b, BF_OWN_PEAK + peak, 1e6, BF_UNKNOWN, &from[BF_CLUSTER_PEAK]);
    for (int work = 0; work < BF_WORK_COUNT; work++)
        cluster->work_seconds[work] = take(b, BF_OWN_WORK + work, 1, BF_UNKNOWN, &from[BF_CLUSTER_WORK]);
    if (!from[BF_CLUSTER_WORK].source)
        return 0;
    for (int column = BF_OWN_WORK; column <= BF_OWN_WORK_VERSION; column++)
        if (!cell(b, column))
            return refuse(b, column, "it is empty or missing; keep all the work_ columns of calibrate, or none");
    const int userland = bf_isa_named(cell(b, BF_OWN_WORK_USERLAND));
    if (userland != BF_ISA_ARM && userland != BF_ISA_AARCH64)
        return refuse(b, BF_OWN_WORK_USERLAND, "it is not an ARM userland; write arm64 or armhf");
    cluster->work_userland = userland;
    if (number(b, BF_OWN_WORK_VERSION) == BF_WORK_VERSION)
        return 0;
    for (int work = 0; work < BF_WORK_COUNT; work++)
        cluster->work_seconds[work] = BF_UNKNOWN;
    from[BF_CLUSTER_WORK] = (struct bf_origin){BF_BASIS_ASSUMED, "another version of calibrate timed other work"};
    return 0;
}

static int take_figures(const struct build *b, struct bf_cluster *cluster)
{
    struct bf_origin *from = cluster->origins;
    struct bf_measured_memory *memory = &cluster->memory;
    cluster->cores = take(b, BF_OWN_CORES, 1, cluster->cores, &from[BF_CLUSTER_CORES]);
    cluster->mhz = take(b, BF_OWN_MHZ, 1, cluster->mhz, &from[BF_CLUSTER_MHZ]);
    cluster->l1i_bytes = take(b, BF_OWN_L1I, KIB, cluster->l1i_bytes, &from[BF_CLUSTER_L1I]);
    cluster->l1d_bytes = take(b, BF_OWN_L1D, KIB, cluster->l1d_bytes, &from[BF_CLUSTER_L1D]);
    cluster->l2_bytes = take(b, BF_OWN_L2, KIB, cluster->l2_bytes, &from[BF_CLUSTER_L2]);
    cluster->l3_bytes = take(b, BF_OWN_L3, KIB, cluster->l3_bytes, &from[BF_CLUSTER_L3]);
    cluster->cores_per_l2 =
        take(b, BF_OWN_CORES_PER_L2, 1, MIN(cluster->cores_per_l2, cluster->cores), &from[BF_CLUSTER_CORES_PER_L2]);
    memory->copy_bytes_per_second =
        take(b, BF_OWN_COPY, MB, memory->copy_bytes_per_second, &from[BF_CLUSTER_BANDWIDTH]);
    memory->fill_bytes_per_second =
        take(b, BF_OWN_FILL, MB, memory->fill_bytes_per_second, &from[BF_CLUSTER_BANDWIDTH]);
    cluster->stands_for = bf_catalog_keep(b->catalog, cell(b, BF_OWN_STANDS_FOR));
    if (cluster->mhz > BF_MAX_MHZ)
        return refuse(b, BF_OWN_MHZ, "no ARM core runs above %d MHz; check the clock", BF_MAX_MHZ);
    if (cluster->cores_per_l2 > cluster->cores)
        return refuse(b, BF_OWN_CORES_PER_L2, "it exceeds cores; lower it");
    if (!cell(b, BF_OWN_COPY) != !cell(b, BF_OWN_FILL))
        return refuse(b, cell(b, BF_OWN_COPY) ? BF_OWN_FILL : BF_OWN_COPY, "it is empty; give both speeds, or neither");
    return take_latency(b, cluster) == 0 ? take_throughput(b, cluster) : -1;
}

static int refuse_core(const struct build *b)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < bf_catalog_core_count(b->catalog); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", bf_catalog_core(b->catalog, i)->id);
    return refuse(b, BF_OWN_CORE, "unknown core '%s'; name it under stands_for, and here the nearest of %s",
                  cell(b, BF_OWN_CORE), list->str);
}

static int add_cluster(const struct build *b)
{
    const bool core_is_implied = b->base && b->own->row_count == 1;
    if (!cell(b, BF_OWN_CORE) && !core_is_implied)
        return refuse(b, BF_OWN_CORE, "it is empty or missing; name the core, such as cortex-a53");
    const struct bf_core *core =
        cell(b, BF_OWN_CORE) ? bf_catalog_find_core(b->catalog, cell(b, BF_OWN_CORE)) : b->base->clusters[0].core;
    if (!core)
        return refuse_core(b);
    if (bf_board_cluster(b->board, core))
        return refuse(b, BF_OWN_CORE, "%s has a row for %s already; give one row for each kind of core", b->own->id,
                      core->id);
    const struct bf_cluster *pattern = find_pattern(b, core);
    for (int column = BF_OWN_CORES; column <= BF_OWN_MHZ; column++)
        if (!cell(b, column) && pattern->board != b->base)
            return refuse(b, column, "it is empty or missing; fill it in, or name a board with this core in based_on");
    if (take_figures(b, inherit_cluster(b, core, pattern)) != 0)
        return -1;
    /* A row that names no core keeps the slower clusters too. */
    for (size_t i = 1; !cell(b, BF_OWN_CORE) && i < b->base->cluster_count; i++)
        inherit_cluster(b, b->base->clusters[i].core, &b->base->clusters[i]);
    return 0;
}

static void start_board(struct build *b)
{
    struct bf_board *board = b->board = bf_catalog_new_board(b->catalog, b->own->id);
    if (b->replaces_base) {
        *board = *b->base;
        board->cluster_count = 0;
    } else if (b->base) {
        board->name = board->id;
        board->soc = b->base->soc;
        board->soc_name = b->base->soc_name;
        for (size_t i = 0; i < b->base->ram_option_count; i++) {
            bf_board_add_ram_option(board, b->base->ram_options_bytes[i]);
            board->origins[BF_BOARD_RAM] = assumed_from(b, b->base);
        }
    } else {
        board->name = board->soc = board->soc_name = board->id;
    }
    board->own = true;
    if (cell(b, BF_OWN_NAME))
        board->name = bf_catalog_keep(b->catalog, cell(b, BF_OWN_NAME));
    if (cell(b, BF_OWN_SOC)) {
        const struct bf_board *same = bf_catalog_board_of_soc(b->catalog, cell(b, BF_OWN_SOC));
        board->soc = same ? same->soc : bf_catalog_keep(b->catalog, cell(b, BF_OWN_SOC));
        board->soc_name = same ? same->soc_name : board->soc;
    }
}

static int take_crypto(const struct build *b, bool *crypto)
{
    struct bf_board *board = b->board;
    const struct bf_board *same = bf_catalog_board_of_soc(b->catalog, board->soc), *like = same ? same : b->base;
    const bool possible = board->clusters[0].core->features & BF_FEATURE(ARMV8);
    if (like && possible)
        board->origins[BF_BOARD_CRYPTO] = same ? same->origins[BF_BOARD_CRYPTO] : assumed_from(b, like);
    else if (possible)
        board->origins[BF_BOARD_CRYPTO] = (struct bf_origin){BF_BASIS_ASSUMED, "as on most ARMv8 SoCs"};
    else
        board->origins[BF_BOARD_CRYPTO] =
            same ? same->origins[BF_BOARD_CRYPTO] : (struct bf_origin){BF_BASIS_PUBLISHED, "ARMv7 has none"};
    *crypto = possible && (!like || like->features & BF_FEATURE(CRYPTO));
    if (!cell(b, BF_OWN_CRYPTO))
        return 0;
    *crypto = g_str_equal(cell(b, BF_OWN_CRYPTO), "yes");
    board->origins[BF_BOARD_CRYPTO] = given(b);
    return *crypto && !possible ? refuse(b, BF_OWN_CRYPTO, "no ARMv7 core has the extension; write no") : 0;
}

static int finish_board(const struct build *b)
{
    struct bf_board *board = b->board;
    struct bf_origin *from = board->origins;
    board->idle_watts = take(b, BF_OWN_IDLE_WATTS, 1, board->idle_watts, &from[BF_BOARD_IDLE_WATTS]);
    board->load_watts = take(b, BF_OWN_LOAD_WATTS, 1, board->load_watts, &from[BF_BOARD_LOAD_WATTS]);
    board->price_usd = take(b, BF_OWN_PRICE, 1, board->price_usd, &from[BF_BOARD_PRICE]);
    if (cell(b, BF_OWN_PRICE))
        board->price_year = BF_UNKNOWN;
    if (number(b, BF_OWN_IDLE_WATTS) > number(b, BF_OWN_LOAD_WATTS))
        return refuse(b, BF_OWN_IDLE_WATTS, "it exceeds load_watts; check both");
    double sizes[BF_OWN_MAX_LIST];
    const size_t size_count = bf_own_numbers(cell(b, BF_OWN_RAM), sizes);
    if (size_count > 0) {
        board->ram_option_count = 0;
        from[BF_BOARD_RAM] = given(b);
    }
    for (size_t i = 0; i < size_count; i++)
        bf_board_add_ram_option(board, sizes[i] * MIB);

    bf_board_sort_clusters(board);
    for (struct bf_cluster *c = board->clusters; c < board->clusters + board->cluster_count; c++)
        if (!c->memory.measured_on)
            c->memory.measured_on = c;
    bool crypto = false;
    if (take_crypto(b, &crypto) != 0)
        return -1;
    bf_board_derive(board, crypto);
    if (!bf_board_runs(board, BF_ISA_AARCH64) && !bf_board_runs(board, BF_ISA_ARM))
        return refuse(b, BF_OWN_CORE, "the cores of %s share no instruction set; check them", board->id);
    return 0;
}

struct bf_board *bf_own_build(struct bf_catalog *catalog, const struct bf_own_board *own, struct bf_own_fault *fault)
{
    struct build b = {.catalog = catalog, .own = own, .row = own->rows[0], .fault = fault};
    if (find_base(&b) != 0)
        return NULL;
    start_board(&b);
    for (size_t i = 0; i < own->row_count; i++) {
        b.row = own->rows[i];
        if (add_cluster(&b) != 0)
            return NULL;
    }
    b.row = own->rows[0];
    return finish_board(&b) == 0 ? b.board : NULL;
}
