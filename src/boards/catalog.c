#include "boards/store.h"
#include "util/paths.h"

#include <string.h>

const char *bf_catalog_keep(struct bf_catalog *catalog, const char *text)
{
    return text ? g_string_chunk_insert(catalog->strings, text) : NULL;
}

struct bf_board *bf_catalog_add_board(struct bf_catalog *catalog, const char *id)
{
    struct bf_board *board = g_new0(struct bf_board, 1);
    board->id = bf_catalog_keep(catalog, id);
    board->idle_watts = board->load_watts = board->price_usd = board->price_year = board->bus_bits = BF_UNKNOWN;
    g_ptr_array_add(catalog->boards, board);
    g_hash_table_insert(catalog->boards_by_id, (char *)board->id, board);
    return board;
}

const void *bf_catalog_append(struct bf_catalog *catalog, const void *array, size_t *count, const void *item,
                              size_t item_size)
{
    if (!array)
        g_ptr_array_add(catalog->blocks, NULL);
    void **block = &catalog->blocks->pdata[catalog->blocks->len - 1];
    g_assert(*block == array);
    *block = g_realloc_n(*block, *count + 1, item_size);
    memcpy((char *)*block + (*count)++ * item_size, item, item_size);
    return *block;
}

struct bf_catalog *bf_catalog_open_path(const char *path, struct bf_error *err)
{
    struct bf_catalog *catalog = g_new(struct bf_catalog, 1);
    *catalog = (struct bf_catalog){.cores = g_ptr_array_new_with_free_func(g_free),
                                   .boards = g_ptr_array_new_with_free_func(g_free),
                                   .boards_by_id = g_hash_table_new(g_str_hash, g_str_equal),
                                   .strings = g_string_chunk_new(1 << 16),
                                   .blocks = g_ptr_array_new_with_free_func(g_free)};
    if (bf_read_reference(catalog, path, err) != 0)
        g_clear_pointer(&catalog, bf_catalog_close);
    return catalog;
}

struct bf_catalog *bf_catalog_open(struct bf_error *err)
{
    g_autofree char *path = bf_support_path("boardfit.db", err);
    return path ? bf_catalog_open_path(path, err) : NULL;
}

void bf_catalog_close(struct bf_catalog *catalog)
{
    if (!catalog)
        return;
    g_ptr_array_unref(catalog->cores);
    g_ptr_array_unref(catalog->boards);
    g_hash_table_unref(catalog->boards_by_id);
    g_string_chunk_free(catalog->strings);
    g_ptr_array_unref(catalog->blocks);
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
