/* boards.h: the catalog, and one board with the origin of each figure. */
#pragma once

#include "boards/own.h"
#include "report/format.h"

void bf_report_boards(const struct bf_catalog *catalog, const struct bf_style *style, GString *out);
/* As a table or as JSON. */
void bf_report_board(const struct bf_board *board, const struct bf_style *style, GString *out);
/* As the CSV that `boards import` reads, without the columns that no row uses. */
void bf_report_own_rows(const GPtrArray *rows, GString *out);
