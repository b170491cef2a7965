/* build_db.h: from the CSV files of db/ to the reference database. */
#pragma once

#include "util/error.h"

/* Checks every row against the folder's schema.sql, and by loading it. The error starts with FILE:LINE, and
 * leaves `output` as it was. */
int bf_load_reference(const char *folder, const char *output, struct bf_error *err);
