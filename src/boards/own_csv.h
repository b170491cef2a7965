/* own_csv.h: a user's CSV file, as a spreadsheet or a person saved it. */
#pragma once

#include "boards/row.h"

/* Adds its rows, each of which names a board. They point to `path`, which is what messages call the bytes. */
int bf_own_parse_csv(const char *path, const GString *bytes, GPtrArray *rows, GPtrArray *warnings,
                     struct bf_error *err);
/* Any name as an id, or NULL if it cannot be one. Free it with g_free. */
char *bf_own_read_id(const char *text, struct bf_error *err);
