/* paths.h: where boardfit's own files are. Free each result with g_free. */
#pragma once

#include "util/error.h"

/* A file that the build makes: beside the program, or in ../lib/boardfit once installed. NULL if it is missing. */
char *bf_support_path(const char *name, struct bf_error *err);
/* NAME under $XDG_DATA_HOME/boardfit or $XDG_CACHE_HOME/boardfit. Neither creates anything. */
char *bf_data_path(const char *name);
char *bf_cache_path(const char *name);
/* The absolute path without links, of a file that need not exist yet. Renaming onto a link would replace the link. */
char *bf_real_path(const char *path);

/* The name among the data of what `boardfit setup` fetches. */
#define BF_OWN_QEMU "qemu"
