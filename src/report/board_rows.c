#include "report/boards.h"
#include "report/table.h"

void bf_report_own_rows(const GPtrArray *rows, GString *out)
{
    bool used[BF_OWN_COLUMN_COUNT] = {
        [BF_OWN_BOARD] = true, [BF_OWN_CORE] = true, [BF_OWN_CORES] = true, [BF_OWN_MHZ] = true};
    const struct bf_own_row *const *each = (const struct bf_own_row *const *)rows->pdata;
    struct bf_table *table = bf_table_new();
    for (int column = 0; column < BF_OWN_COLUMN_COUNT; column++) {
        for (unsigned i = 0; i < rows->len; i++)
            used[column] |= each[i]->cells[column] != NULL;
        if (used[column])
            bf_table_column(table, bf_own_column_name(column), BF_ALIGN_LEFT);
    }
    for (unsigned i = 0; i < rows->len; i++)
        for (int column = 0; column < BF_OWN_COLUMN_COUNT; column++)
            if (used[column])
                bf_table_text(table, each[i]->cells[column]);
    bf_table_write_csv(table, out);
    bf_table_free(table);
}
