#include "boards/own_board.h"
#include "boards/store.h"
#include "util/paths.h"

#include <string.h>

const char *bf_catalog_keep(struct bf_catalog *catalog, const char *text)
{
    return text ? g_string_chunk_insert(catalog->strings, text) : NULL;
}

struct bf_board *bf_catalog_new_board(struct bf_catalog *catalog, const char *id)
{
    struct bf_board *board = g_new0(struct bf_board, 1);
    board->id = bf_catalog_keep(catalog, id);
    board->idle_watts = board->load_watts = board->price_usd = board->price_year = board->bus_bits = BF_UNKNOWN;
    g_ptr_array_add(catalog->all_boards, board);
    return board;
}

static int by_id(const void *left, const void *right)
{
    const struct bf_board *const *a = left, *const *b = right;
    return strcmp((*a)->id, (*b)->id);
}

void bf_catalog_list(struct bf_catalog *catalog, const GPtrArray *boards)
{
    for (unsigned i = 0; i < boards->len; i++) {
        struct bf_board *board = boards->pdata[i], *replaced = g_hash_table_lookup(catalog->boards_by_id, board->id);
        if (replaced)
            g_ptr_array_remove_fast(catalog->boards, replaced);
        g_ptr_array_add(catalog->boards, board);
        g_hash_table_insert(catalog->boards_by_id, (char *)board->id, board);
    }
    g_ptr_array_sort(catalog->boards, by_id);
}

const void *bf_catalog_append(struct bf_catalog *catalog, const void *array, size_t *count, const void *item,
                              size_t item_size)
{
    if (!array)
        g_ptr_array_add(catalog->arrays, g_array_new(FALSE, FALSE, item_size));
    GArray *last = catalog->arrays->pdata[catalog->arrays->len - 1];
    g_assert(!array || array == last->data);
    *count = g_array_append_vals(last, item, 1)->len;
    return last->data;
}

struct bf_catalog *bf_catalog_open_path(const char *path, struct bf_error *err)
{
    struct bf_catalog *catalog = g_new(struct bf_catalog, 1);
    *catalog = (struct bf_catalog){.cores = g_ptr_array_new_with_free_func(g_free),
                                   .boards = g_ptr_array_new(),
                                   .hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                   .not_targets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                   .boards_by_id = g_hash_table_new(g_str_hash, g_str_equal),
                                   .strings = g_string_chunk_new(1 << 16),
                                   .all_boards = g_ptr_array_new_with_free_func(g_free),
                                   .arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    if (bf_read_reference(catalog, path, err) != 0)
        g_clear_pointer(&catalog, bf_catalog_close);
    return catalog;
}

struct bf_catalog *bf_catalog_open_reference(struct bf_error *err)
{
    g_autofree char *path = bf_support_path("boardfit.db", err);
    return path ? bf_catalog_open_path(path, err) : NULL;
}

struct bf_catalog *bf_catalog_open(struct bf_error *err)
{
    struct bf_catalog *catalog = bf_catalog_open_reference(err);
    if (catalog && bf_own_add_to_catalog(catalog, err) != 0)
        g_clear_pointer(&catalog, bf_catalog_close);
    return catalog;
}

void bf_catalog_close(struct bf_catalog *catalog)
{
    if (!catalog)
        return;
    g_ptr_array_unref(catalog->cores);
    g_ptr_array_unref(catalog->boards);
    g_hash_table_unref(catalog->boards_by_id);
    g_hash_table_unref(catalog->hosts);
    g_hash_table_unref(catalog->not_targets);
    g_string_chunk_free(catalog->strings);
    g_ptr_array_unref(catalog->all_boards);
    g_ptr_array_unref(catalog->arrays);
    g_free(catalog);
}

size_t bf_catalog_count(const struct bf_catalog *catalog)
{
    return catalog->boards->len;
}

const struct bf_board *bf_catalog_board(const struct bf_catalog *catalog, size_t index)
{
    return catalog->boards->pdata[index];
}

size_t bf_catalog_core_count(const struct bf_catalog *catalog)
{
    return catalog->cores->len;
}

const struct bf_core *bf_catalog_core(const struct bf_catalog *catalog, size_t index)
{
    return catalog->cores->pdata[index];
}

const struct bf_host *bf_catalog_find_host(const struct bf_catalog *catalog, const char *name)
{
    g_autofree char *id = bf_as_id(name);
    return g_hash_table_lookup(catalog->hosts, id);
}
