/* link_farm.h: a sysroot as QEMU can use it.
 *
 * QEMU lets the kernel follow links, so an absolute one, as a copy of a board's file system has, leads out of the
 * sysroot. A link farm is a temporary tree of links in which those of the library folders have been resolved. */
#pragma once

#include "util/error.h"

/* Sets `farm` to a new folder, or to NULL if the sysroot will do as it is. */
int bf_link_farm_create(const char *sysroot, char **farm, struct bf_error *err);
void bf_link_farm_remove(char *farm); /* and frees the name; accepts NULL */
