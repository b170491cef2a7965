/* replace.h: writing a file whole or not at all. */
#pragma once

#include <glib.h>

enum bf_readers { BF_READERS_AS_BEFORE, BF_READERS_OWNER_ONLY };

/* Follows links, and writes a device or a pipe in place. With no `contents`, goes through the steps and leaves nothing.
 * Returns an errno, or 0. */
int bf_replace_file(const char *path, GBytes *contents, enum bf_readers readers);
