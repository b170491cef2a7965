/* destination.h: the file that a report goes to. It may be a device or a pipe, such as /dev/stdout. */
#pragma once

#include "util/error.h"

#include <stdbool.h>

/* Fails if bf_destination_write would. It replaces only boardfit's own text. Changes nothing. */
int bf_destination_check(const char *path, struct bf_error *err);
/* Replaces an ordinary file whole or not at all, and keeps its mode. A null `path` is standard error, which also gets
 * the text if the file cannot, so that a long run is not wasted. */
int bf_destination_write(const char *path, const GString *text, struct bf_error *err);
/* Whether two paths name one ordinary file, which need not exist yet. */
bool bf_destination_is_same(const char *first, const char *second);
