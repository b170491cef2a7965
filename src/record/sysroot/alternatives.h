/* alternatives.h: the links, such as libblas.so.3 and awk, that packages ask for only when they are installed. */
#pragma once

#include "util/error.h"

/* Reads the update-alternatives lines in each archive's install script, which is never run, and makes their links in
 * `root`. The highest priority wins. */
int bf_alternatives_install(const GPtrArray *archives, const char *root, struct bf_error *err);
