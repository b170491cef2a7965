/* input.h: a file that the user hands over, read whole. */
#pragma once

#include <glib.h>

/* Appends the file to `bytes`; "-" is standard input. Stops a little past `max_bytes`, since a pipe may never end.
 * Returns an errno, or 0. */
int bf_input_read(const char *path, size_t max_bytes, GString *bytes);

/* Stands in decoded text for bytes that are not text in the file's encoding. */
#define BF_UNDECODABLE "\uFFFD"
/* The bytes as valid UTF-8, which may hold null characters. They are UTF-8 unless a byte-order mark says otherwise; the
 * mark is dropped. At most 256 MB. A caller must refuse, or warn of, BF_UNDECODABLE in any text that it keeps. */
GString *bf_input_decode(const char *bytes, size_t size);
