/* input.h: a file that the user hands over, read whole. */
#pragma once

#include <glib.h>

/* Appends the file to `bytes`; "-" is standard input. Stops a little past `max_bytes`, since a pipe may never end.
 * Returns an errno, or 0. */
int bf_input_read(const char *path, size_t max_bytes, GString *bytes);
/* The UTF-8 for bytes that are UTF-16 with a byte order mark, or else NULL. `length` may be NULL. */
char *bf_input_from_utf16(const char *bytes, size_t size, gsize *length);
