/* own_db.h: the user's database of boards. It keeps the cells as given, so that a later boardfit assumes the rest
 * afresh. Each change is one transaction. */
#pragma once

#include "boards/row.h"

/* Adds every stored row, by board, without checking its cells. A database that does not exist has none. */
int bf_own_db_read(GPtrArray *rows, struct bf_error *err);
/* Stores the rows in place of those of the same boards. */
int bf_own_db_write(const GPtrArray *rows, struct bf_error *err);
/* Removes all of the null-terminated `names`, or none. */
int bf_own_db_remove(char *const *names, struct bf_error *err);
