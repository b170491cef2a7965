/* Any bytes give a message, or boards that can be shown and estimated, and whose export reads back the same. */
#include "answering.h"
#include "boards/own_board.h"
#include "boards/own_csv.h"
#include "diag/warnings.h"
#include "report/boards.h"

/* A catalog keeps every board that it has built. */
enum { BOARDS_PER_CATALOG = 2000, ANSWER_ONE_IN = 8 };

static void use_board(const GPtrArray *rows, GRand *lots)
{
    static struct bf_catalog *catalog;
    static unsigned built;
    if (built++ % BOARDS_PER_CATALOG == 0) {
        bf_catalog_close(catalog);
        catalog = fuzz_catalog();
    }
    struct bf_own_board own;
    struct bf_error err = {""};
    const int status = bf_own_build(catalog, rows, &own, &err);
    g_assert(status == 0 || g_str_has_prefix(err.message, "input:"));
    if (status != 0 || !own.board || !fuzz_one_in(lots, ANSWER_ONE_IN))
        return;
    const struct bf_board_summary summary = {.board = own.board};
    g_autoptr(GString) out = g_string_new(NULL);
    bf_report_board(&summary, &(struct bf_style){.format = BF_FORMAT_TABLE}, out);
    bf_report_board(&summary, &(struct bf_style){.format = BF_FORMAT_JSON}, out);
    fuzz_answer(fuzz_plain_profile(), catalog, bf_target_of_board(own.board), lots);
}

static GPtrArray *parse(const GString *bytes)
{
    g_autoptr(GPtrArray) rows = bf_board_rows_new(), warnings = bf_warnings_new();
    struct bf_error err = {""};
    if (bf_own_parse_csv("input", bytes, rows, warnings, &err) == 0)
        return g_steal_pointer(&rows);
    g_assert(*err.message);
    return NULL;
}

static void check_round_trip(const GPtrArray *rows)
{
    g_autoptr(GString) exported = g_string_new(NULL);
    bf_report_board_rows(rows, exported);
    g_autoptr(GPtrArray) again = parse(exported);
    g_assert(again && again->len == rows->len);
    for (unsigned i = 0; i < rows->len; i++) {
        const struct bf_board_row *before = rows->pdata[i], *after = again->pdata[i];
        for (int column = 0; column < BF_COLUMN_COUNT; column++)
            g_assert_cmpstr(before->cells[column], ==, after->cells[column]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) bytes = g_string_new_len((const char *)data, (gssize)size);
    g_autoptr(GPtrArray) rows = parse(bytes);
    if (!rows)
        return 0;
    check_round_trip(rows);
    g_autoptr(GRand) lots = fuzz_lots(data, size);
    g_autoptr(GPtrArray) groups = bf_own_group(rows);
    for (unsigned i = 0; i < groups->len; i++)
        use_board(groups->pdata[i], lots);
    return 0;
}
