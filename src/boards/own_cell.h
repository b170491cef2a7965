/* own_cell.h: one cell of a user's CSV, from how people write it to its one spelling. */
#pragma once

#include "boards/own.h"

enum { BF_OWN_MAX_LIST = 32 };

struct bf_own_title {
    int column;    /* enum bf_own_column, or -1 if it names none */
    char unit[12]; /* in lower case, of numbers that have none of their own; empty for the column's */
};
struct bf_own_title bf_own_read_title(const char *title);
/* What to do about a title that names no column. */
const char *bf_own_title_advice(const char *title);

/* What a file's numbers show of its decimal mark. */
struct bf_own_marks {
    bool needs_point, needs_comma, has_comma;
};
void bf_own_note_marks(const struct bf_own_title *title, const char *text, struct bf_own_marks *marks);

/* Sets `cell` to a new string, or to NULL if the UTF-8 text says nothing. `decimal_mark` is 0 if it is not known. The
 * error gives the cause, but not the place. */
int bf_own_read_cell(const struct bf_own_title *title, const char *text, char decimal_mark, char **cell,
                     struct bf_error *err);

/* The numbers of a cell that bf_own_read_cell made, in its column's unit. NULL has none. */
size_t bf_own_numbers(const char *cell, double numbers[BF_OWN_MAX_LIST]);
double bf_own_number(const char *cell); /* unknown for NULL */
