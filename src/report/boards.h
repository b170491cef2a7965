/* boards.h: the catalog, one board with the origin of each figure, and the user's own boards. */
#pragma once

#include "boards/own.h"
#include "report/format.h"

/* A board, and what the model makes of it. */
struct bf_board_summary {
    const struct bf_board *board;
    double work_seconds[BF_MAX_CLUSTERS][BF_WORK_COUNT]; /* for a unit of calibrate's work, at the stock clock */
};

void bf_report_boards(const struct bf_board_summary *boards, size_t count, const struct bf_style *style, GString *out);
/* As a table or as JSON. */
void bf_report_board(const struct bf_board_summary *summary, const struct bf_style *style, GString *out);
/* As the CSV that `boards import` reads, without the columns that no row uses. */
void bf_report_board_rows(const GPtrArray *rows, GString *out);
void bf_report_imported(const struct bf_own_board *own, GString *out);
