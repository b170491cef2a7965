/* fields.h: CSV made from JSON, so that the two formats cannot drift apart. */
#pragma once

#include <cjson/cJSON.h>
#include <glib.h>

/* A row for each object in `rows`, which all have the same members. A nested object gives the columns OUTER_INNER
 * with underscores for hyphens, and an array of strings one cell, joined by " | ". */
void bf_fields_write_csv(const cJSON *rows, GString *out);
