/* A user's rows, and which of them belong together. */
#include "boards/own_board.h"

static void free_row(void *data)
{
    struct bf_own_row *row = data;
    for (int column = 0; column < BF_OWN_COLUMN_COUNT; column++)
        g_free(row->cells[column]);
    g_free(row);
}

GPtrArray *bf_own_rows_new(void)
{
    return g_ptr_array_new_with_free_func(free_row);
}

struct bf_own_row *bf_own_rows_add(GPtrArray *rows)
{
    struct bf_own_row *row = g_new0(struct bf_own_row, 1);
    g_ptr_array_add(rows, row);
    return row;
}

static bool is_x86(const struct bf_own_row *row)
{
    const char *core = row->cells[BF_OWN_CORE];
    return core && g_strv_contains((const char *const[]){"x86-64", "amd64", "x86", NULL}, core);
}

bool bf_own_is_host(const struct bf_own_board *own)
{
    return is_x86(own->rows[0]);
}

static int join(struct bf_own_board *own, const struct bf_own_row *row, struct bf_own_fault *fault)
{
    fault->line = row->line;
    fault->column = BF_OWN_BOARD;
    if (own->row_count == BF_MAX_CLUSTERS)
        return bf_error_set(&fault->error, "%s has over %d rows; give one for each kind of core", own->id,
                            BF_MAX_CLUSTERS);
    if (own->row_count > 0 && is_x86(row) != bf_own_is_host(own))
        return bf_error_set(&fault->error, "%s has both x86 and ARM cores; give each machine its own id", own->id);
    own->rows[own->row_count++] = row;
    for (int column = 0; column < BF_OWN_CORE; column++) {
        const char *cell = row->cells[column], *earlier = own->cells[column];
        fault->column = column;
        if (cell && earlier && !g_str_equal(cell, earlier))
            return bf_error_set(&fault->error, "an earlier row of %s has '%s' here; make them agree", own->id, earlier);
        if (cell)
            own->cells[column] = cell;
    }
    return 0;
}

GArray *bf_own_group(const GPtrArray *rows, struct bf_own_fault *fault)
{
    g_autoptr(GArray) boards = g_array_new(FALSE, FALSE, sizeof(struct bf_own_board));
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < rows->len; i++) {
        const struct bf_own_row *row = rows->pdata[i];
        const struct bf_own_board fresh = {.id = row->cells[BF_OWN_BOARD]};
        if (!g_hash_table_contains(numbers, fresh.id)) {
            g_hash_table_insert(numbers, (char *)fresh.id, GUINT_TO_POINTER(boards->len));
            g_array_append_val(boards, fresh);
        }
        const unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, fresh.id));
        if (join(&g_array_index(boards, struct bf_own_board, number), row, fault) != 0)
            return NULL;
    }
    return g_steal_pointer(&boards);
}
