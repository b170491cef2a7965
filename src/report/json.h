/* json.h: boardfit's conventions on top of cJSON: null for unknown, exact integers, valid UTF-8. */
#pragma once

#include <cjson/cJSON.h>
#include <glib.h>
#include <stdbool.h>

/* Each adds a member to an object, or an element to an array if `name` is NULL. */
void bf_json_figure(cJSON *parent, const char *name, double figure);
void bf_json_text(cJSON *parent, const char *name, const char *text); /* NULL gives null */
/* Adds `warnings` and `warning_ids`. */
void bf_json_warnings(cJSON *parent, const GPtrArray *warnings);
cJSON *bf_json_object(cJSON *parent, const char *name);
/* An empty array if `known`. Else it adds null, and returns NULL. */
cJSON *bf_json_array_if(cJSON *parent, const char *name, bool known);
/* Adds a member for each of `names`. */
void bf_json_figures(cJSON *object, const char *const *names, const double *figures, size_t count);

/* Appends the document, and frees it. */
void bf_json_finish(cJSON *document, GString *out);
