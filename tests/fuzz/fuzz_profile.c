/* Any file's bytes give a message, or a profile that can be shown and estimated. */
#include "answering.h"
#include "boards/sql.h"
#include "profile/checksum.h"
#include "profile/image.h"
#include "report/report.h"

#include <string.h>
#include <zstd.h>

enum { LARGEST_COLUMN_BYTES = 1 << 24, RAW_ONE_IN = 8, ANSWER_ONE_IN = 4, VERSION_LOW_BYTE = 63 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Keeps the length, which other cells state, and the checksum. */
static void mutate_blob(sqlite3_context *context, const void *blob, size_t size)
{
    const unsigned long long length = ZSTD_getFrameContentSize(blob, size);
    const bool packed = length <= LARGEST_COLUMN_BYTES;
    const size_t plain_size = packed ? length : size, room = ZSTD_compressBound(plain_size);
    uint8_t *plain = g_malloc0(plain_size + 1), *repacked = g_malloc(room);
    if (packed)
        ZSTD_decompress(plain, plain_size, blob, size);
    else if (size > 0)
        memcpy(plain, blob, size);
    if (plain_size > 0) {
        const size_t start = g_rand_int_range(sqlite3_user_data(context), 0, (int)plain_size);
        LLVMFuzzerMutate(plain + start, MIN(8, plain_size - start), MIN(8, plain_size - start));
    }
    if (packed)
        sqlite3_result_blob64(context, repacked, ZSTD_compress(repacked, room, plain, plain_size, 1), SQLITE_TRANSIENT);
    else
        sqlite3_result_blob64(context, plain, plain_size, SQLITE_TRANSIENT);
    g_free(plain);
    g_free(repacked);
}

/* The SQL function mutate(VALUE). */
static void mutate_value(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    static const double edges[] = {0, 1, 2, -1, 1e-310, 1e-9, 255, 65535, 4294967295.0, 1e15, 1.8e19, 1e308, NAN};
    GRand *random = sqlite3_user_data(context);
    const int type = sqlite3_value_type(*values);
    if (type == SQLITE_BLOB) {
        mutate_blob(context, sqlite3_value_blob(*values), sqlite3_value_bytes(*values));
    } else if (type == SQLITE_TEXT) {
        char text[256];
        g_strlcpy(text, (const char *)sqlite3_value_text(*values), sizeof text);
        const size_t length = LLVMFuzzerMutate((uint8_t *)text, strlen(text), sizeof text);
        sqlite3_result_text(context, text, (int)length, SQLITE_TRANSIENT);
    } else if (g_rand_boolean(random)) {
        sqlite3_result_double(context, edges[g_rand_int_range(random, 0, G_N_ELEMENTS(edges))]);
    } else {
        sqlite3_result_double(context, round(sqlite3_value_double(*values) * exp(g_rand_double_range(random, -3, 3))));
    }
}

static void mutate_cell(sqlite3 *db, GRand *random)
{
    sqlite3_create_function(db, "mutate", 1, SQLITE_UTF8, random, mutate_value, NULL, NULL);
    g_autoptr(sqlite3_stmt) pick =
        bf_sql_prepare(db, "SELECT format('UPDATE %s SET \"%w\" = mutate(\"%w\") WHERE rowid = (SELECT rowid FROM %s "
                           "ORDER BY random())', t.name, c.name, c.name, t.name) FROM sqlite_schema t, "
                           "pragma_table_info(t.name) c ORDER BY abs(random()) / iif(c.type = 'BLOB', 8, 1)");
    if (sqlite3_step(pick) != SQLITE_ROW)
        return;
    g_autofree char *update = g_strdup(bf_sql_text(pick, 0));
    sqlite3_reset(pick);
    sqlite3_exec(db, update, NULL, NULL, NULL);
}

/* Changing bytes seldom gets past SQLite and zstd, so most mutations change one cell of the database instead. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    if (size == 0 || seed % RAW_ONE_IN == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    g_autoptr(sqlite3) db = NULL;
    sqlite3_open(":memory:", &db);
    sqlite3_deserialize(db, "main", memcpy(sqlite3_malloc64(size), data, size), size, size,
                        SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    mutate_cell(db, random);
    sqlite3_int64 new_size = 0;
    const uint8_t *image = sqlite3_serialize(db, "main", &new_size, SQLITE_SERIALIZE_NOCOPY);
    if (!image || (size_t)new_size > max_size)
        return size;
    memcpy(data, image, new_size);
    return new_size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *bytes = g_memdup2(data, size);
    /* Or no mutation would get past the checksum. Version 1 has data in that place. */
    if (size > VERSION_LOW_BYTE && bytes[VERSION_LOW_BYTE] > 1)
        bf_checksum_seal(bytes, size);
    g_autoptr(GBytes) image = g_bytes_new_take(bytes, size);
    struct bf_error err = {""};
    struct bf_profile *profile = bf_profile_decode(image, "input", &err);
    g_assert(profile || *err.message);
    if (!profile)
        return 0;
    g_autoptr(GRand) lots = fuzz_lots(data, size);
    g_autoptr(GString) out = g_string_new(NULL);
    bf_report_profile(profile, &(struct bf_style){.format = g_rand_int_range(lots, 0, BF_BASIC_FORMAT_COUNT)}, out);
    if (fuzz_one_in(lots, ANSWER_ONE_IN))
        fuzz_answer_on_a_board(profile, lots);
    bf_profile_free(profile);
    return 0;
}
