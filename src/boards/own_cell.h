/* own_cell.h: one cell of a user's CSV, from how people write it to its one spelling. */
#pragma once

#include "boards/row.h"

/* What a title in the header says of the cells below it. */
struct bf_own_title {
    int column;    /* enum bf_board_column, or -1 if it names none */
    char unit[12]; /* of numbers that have none of their own; empty for the column's */
};

/* What a file's numbers show of its decimal mark. */
struct bf_own_marks {
    bool needs_point, needs_comma, has_comma;
};
void bf_own_note_marks(const struct bf_own_title *title, const char *text, struct bf_own_marks *marks);

/* Any name as an id, or NULL if it cannot be one. Free it with g_free. */
char *bf_own_read_id(const char *text, struct bf_error *err);
/* Fills the row's cell in the title's column, unless the UTF-8 text says nothing. `decimal_mark` is 0 if unknown. */
int bf_own_read_cell(const struct bf_own_title *title, const char *text, char decimal_mark, struct bf_board_row *row,
                     struct bf_error *err);
