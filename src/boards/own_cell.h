/* own_cell.h: one cell of a user's CSV, from how people write it to its one spelling. */
#pragma once

#include "boards/own.h"

enum { BF_OWN_MAX_LIST = 32 };

/* The column that a title names, or -1. */
int bf_own_find_column(const char *title);

/* Sets `cell` to a new string, or to NULL if the text says nothing. The error gives the cause, but not the place. */
int bf_own_read_cell(enum bf_own_column column, const char *text, char separator, char **cell, struct bf_error *err);

/* The numbers of a cell that bf_own_read_cell made, in its column's unit. NULL has none. */
size_t bf_own_numbers(const char *cell, double numbers[BF_OWN_MAX_LIST]);
double bf_own_number(const char *cell); /* unknown for NULL */
