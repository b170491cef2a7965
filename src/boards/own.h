/* own.h: importing and exporting the boards that a user describes in CSV. */
#pragma once

#include "boards/own_board.h"

/* Stores every board of the file ("-" is standard input) in place of any of the same id, or stores none. `reference`
 * has the listed boards alone. Adds a struct bf_own_board for each to `imported`. */
int bf_own_import(struct bf_catalog *reference, const char *path, GArray *imported, GPtrArray *warnings,
                  struct bf_error *err);
/* Adds to `rows` those of the boards named, or of all the user's if the null-terminated `names` is empty. */
int bf_own_export(const struct bf_catalog *catalog, char *const *names, GPtrArray *rows, struct bf_error *err);
