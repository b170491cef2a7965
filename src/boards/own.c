#include "boards/own_board.h"
#include "boards/own_cell.h"
#include "boards/own_csv.h"
#include "boards/own_db.h"
#include "boards/store.h"
#include "diag/warnings.h"

static void add_host(struct bf_catalog *catalog, const struct bf_own_board *own)
{
    char *const *cells = own->rows[0]->cells;
    struct bf_host *host = g_new(struct bf_host, 1);
    *host = bf_host_unknown();
    g_strlcpy(host->cpu, own->cells[BF_OWN_NAME] ? own->cells[BF_OWN_NAME] : own->id, sizeof host->cpu);
    host->mhz = bf_own_number(cells[BF_OWN_MHZ]);
    host->last_level_cache_bytes = fmax(bf_own_number(cells[BF_OWN_L2]), bf_own_number(cells[BF_OWN_L3])) * 1024;
    for (int work = 0; work < BF_WORK_COUNT; work++)
        host->work_seconds[work] = bf_own_number(cells[BF_OWN_WORK + work]);
    g_hash_table_insert(catalog->hosts, g_strdup(own->id), host);
    g_hash_table_insert(catalog->not_targets, g_strdup(own->id),
                        g_strdup_printf("%s is an x86 host, not a target; name an ARM board", own->id));
}

static int reread_cells(struct bf_own_row *row, struct bf_own_fault *fault)
{
    for (int column = BF_OWN_BOARD + 1; column < BF_OWN_COLUMN_COUNT; column++) {
        g_autofree char *stored = g_steal_pointer(&row->cells[column]);
        const struct bf_own_title title = {.column = column};
        fault->column = column;
        if (stored && bf_own_read_cell(&title, stored, '.', &row->cells[column], &fault->error) != 0)
            return -1;
    }
    return 0;
}

/* `rows` are those of one board. */
static int add_stored(struct bf_catalog *catalog, const GPtrArray *rows, GPtrArray *built, struct bf_own_fault *fault)
{
    for (unsigned i = 0; i < rows->len; i++)
        if (reread_cells(rows->pdata[i], fault) != 0)
            return -1;
    g_autoptr(GArray) boards = bf_own_group(rows, fault);
    if (!boards)
        return -1;
    const struct bf_own_board *own = &g_array_index(boards, struct bf_own_board, 0);
    if (bf_own_is_host(own)) {
        add_host(catalog, own);
        return 0;
    }
    struct bf_board *board = bf_own_build(catalog, own, fault);
    if (board)
        g_ptr_array_add(built, board);
    return board ? 0 : -1;
}

static const char *id_of_row(const GPtrArray *rows, unsigned index)
{
    return ((const struct bf_own_row *)rows->pdata[index])->cells[BF_OWN_BOARD];
}

int bf_own_add_to_catalog(struct bf_catalog *catalog, struct bf_error *err)
{
    g_autoptr(GPtrArray) stored = bf_own_rows_new(), built = g_ptr_array_new();
    if (bf_own_db_read(stored, err) != 0)
        return -1;
    for (unsigned next = 0; next < stored->len;) {
        const char *id = id_of_row(stored, next);
        g_autoptr(GPtrArray) rows = g_ptr_array_new();
        while (next < stored->len && g_str_equal(id_of_row(stored, next), id))
            g_ptr_array_add(rows, stored->pdata[next++]);
        /* An upgrade may tighten a bound, or take away what a board was based on. The other boards must still work. */
        struct bf_own_fault fault;
        if (add_stored(catalog, rows, built, &fault) != 0)
            g_hash_table_insert(
                catalog->not_targets, g_strdup(id),
                g_strdup_printf("your board %s needs to be exported, mended and imported again: column %s: %s", id,
                                bf_own_column_name(fault.column), fault.error.message));
    }
    bf_catalog_list(catalog, built);
    return 0;
}

static char *describe(const struct bf_board *board, bool replaces)
{
    GString *note = g_string_new(board->id);
    for (size_t i = 0; i < board->cluster_count; i++)
        g_string_append_printf(note, "%s %u x %s at %g MHz", i ? "," : ":", board->clusters[i].cores,
                               board->clusters[i].core->name, board->clusters[i].mhz);
    if (replaces)
        g_string_append(note, ", in place of the listed board");
    g_autofree char *assumptions = bf_board_assumptions(board);
    if (assumptions)
        g_string_append_printf(note, ". Assumed: %s", assumptions);
    return g_string_free(g_string_append_c(note, '.'), FALSE);
}

static int check_board(struct bf_catalog *catalog, const struct bf_own_board *own, GPtrArray *notes,
                       struct bf_own_fault *fault)
{
    const bool listed = g_hash_table_contains(catalog->boards_by_id, own->id);
    if (!bf_own_is_host(own)) {
        const struct bf_board *board = bf_own_build(catalog, own, fault);
        if (board)
            g_ptr_array_add(notes, describe(board, listed));
        return board ? 0 : -1;
    }
    *fault = (struct bf_own_fault){.line = own->rows[0]->line, .column = BF_OWN_BOARD};
    if (listed)
        return bf_error_set(&fault->error, "%s is an ARM board; give this x86 host another id", own->id);
    g_ptr_array_add(notes, g_strdup_printf("%s: an x86 host, stored but not offered as a target.", own->id));
    return 0;
}

static int check_rows(struct bf_catalog *catalog, const GPtrArray *rows, GPtrArray *notes, struct bf_own_fault *fault)
{
    g_autoptr(GArray) boards = bf_own_group(rows, fault);
    for (unsigned i = 0; boards && i < boards->len; i++)
        if (check_board(catalog, &g_array_index(boards, struct bf_own_board, i), notes, fault) != 0)
            return -1;
    return boards ? 0 : -1;
}

int bf_own_import(const char *path, GPtrArray *notes, GPtrArray *warnings, struct bf_error *err)
{
    g_autoptr(GPtrArray) rows = bf_own_rows_new();
    if (bf_own_read_csv(path, rows, warnings, err) != 0)
        return -1;
    if (rows->len == 0) {
        bf_warn_sentence(warnings, "%s has no boards, so nothing changed; add a row under its header", path);
        return 0;
    }
    struct bf_catalog *catalog = bf_catalog_open_reference(err);
    if (!catalog)
        return -1;
    struct bf_own_fault fault;
    const int status = check_rows(catalog, rows, notes, &fault);
    bf_catalog_close(catalog);
    if (status != 0)
        return bf_error_set(err, "%s:%u: column %s: %s", path, fault.line, bf_own_column_name(fault.column),
                            fault.error.message);
    return bf_own_db_write(rows, err);
}

/* A guess is left out: based_on brings it back, still marked as one. */
static void put(struct bf_own_row *row, enum bf_own_column column, double figure, struct bf_origin origin)
{
    if (origin.basis != BF_BASIS_ASSUMED)
        row->cells[column] = g_strdup_printf("%.10g", figure);
}

static void export_listed(const struct bf_board *board, GPtrArray *rows)
{
    for (const struct bf_cluster *c = board->clusters; c < board->clusters + board->cluster_count; c++) {
        struct bf_own_row *row = bf_own_rows_add(rows);
        row->cells[BF_OWN_BOARD] = g_strdup(board->id);
        row->cells[BF_OWN_NAME] = g_strdup(board->name);
        row->cells[BF_OWN_BASED_ON] = g_strdup(board->id);
        row->cells[BF_OWN_CORE] = g_strdup(c->core->id);
        put(row, BF_OWN_CORES, c->cores, c->origins[BF_CLUSTER_CORES]);
        put(row, BF_OWN_MHZ, c->mhz, c->origins[BF_CLUSTER_MHZ]);
        put(row, BF_OWN_L1I, c->l1i_bytes / 1024, c->origins[BF_CLUSTER_L1I]);
        put(row, BF_OWN_L1D, c->l1d_bytes / 1024, c->origins[BF_CLUSTER_L1D]);
        put(row, BF_OWN_L2, c->l2_bytes / 1024, c->origins[BF_CLUSTER_L2]);
        put(row, BF_OWN_L3, c->l3_bytes / 1024, c->origins[BF_CLUSTER_L3]);
    }
}

/* Returns whether there were any. */
static bool export_stored(const GPtrArray *stored, const char *id, GPtrArray *rows)
{
    const unsigned before = rows->len;
    for (unsigned i = 0; i < stored->len; i++) {
        const struct bf_own_row *row = stored->pdata[i];
        if (!g_str_equal(row->cells[BF_OWN_BOARD], id))
            continue;
        struct bf_own_row *copy = bf_own_rows_add(rows);
        for (int column = 0; column < BF_OWN_COLUMN_COUNT; column++)
            copy->cells[column] = g_strdup(row->cells[column]);
    }
    return rows->len > before;
}

static int export_named(const struct bf_catalog *catalog, char *const *names, GPtrArray *rows, struct bf_error *err)
{
    g_autoptr(GPtrArray) stored = bf_own_rows_new();
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (bf_own_db_read(stored, err) != 0)
        return -1;
    for (; *names; names++) {
        g_autofree char *typed = bf_as_id(*names);
        struct bf_target target = {0};
        if (!g_hash_table_contains(catalog->not_targets, typed) &&
            bf_catalog_resolve(catalog, *names, &target, err) != 0)
            return -1;
        const char *id = target.board ? target.board->id : typed;
        if (g_hash_table_add(done, g_strdup(id)) && !export_stored(stored, id, rows) && target.board)
            export_listed(target.board, rows);
    }
    return 0;
}

int bf_own_export(char *const *ids, GPtrArray *rows, struct bf_error *err)
{
    if (!*ids)
        return bf_own_db_read(rows, err);
    struct bf_catalog *catalog = bf_catalog_open(err);
    const int status = catalog ? export_named(catalog, ids, rows, err) : -1;
    bf_catalog_close(catalog);
    return status;
}
