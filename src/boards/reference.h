/* reference.h: the reference database, which holds the listed boards and every core. */
#pragma once

#include "boards/catalog.h"
#include "boards/sql.h"

/* A catalog of its boards, or NULL. If the loader refuses a row, the error starts with FILE:LINE within db/. */
struct bf_catalog *bf_reference_read(sqlite3 *db, struct bf_error *err);
