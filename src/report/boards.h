/* boards.h: the catalog, and one board with the origin of each figure. */
#pragma once

#include "boards/catalog.h"
#include "report/format.h"

void bf_report_boards(const struct bf_catalog *catalog, const struct bf_style *style, GString *out);
/* As a table or as JSON. */
void bf_report_board(const struct bf_board *board, const struct bf_style *style, GString *out);
