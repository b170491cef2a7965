/* view.h: a sysroot as QEMU can use it.
 *
 * QEMU lets the kernel follow links, so an absolute one, as a copy of a board's file system has, leads out of the
 * sysroot. A view is a temporary tree of links in which those of the library folders have been resolved. */
#pragma once

#include "util/error.h"

/* Sets `view` to a new folder, or to NULL if the sysroot will do as it is. */
int bf_view_create(const char *sysroot, char **view, struct bf_error *err);
void bf_view_remove(char *view); /* and frees the name; accepts NULL */
