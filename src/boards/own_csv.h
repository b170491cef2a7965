/* own_csv.h: a user's CSV file, as a spreadsheet or a person saved it. */
#pragma once

#include "boards/own.h"

/* Adds its rows, each of which names a board. "-" is standard input. */
int bf_own_read_csv(const char *path, GPtrArray *rows, GPtrArray *warnings, struct bf_error *err);
/* The same for bytes in memory, which messages call `path`. */
int bf_own_parse_csv(const char *path, const GString *bytes, GPtrArray *rows, GPtrArray *warnings,
                     struct bf_error *err);
