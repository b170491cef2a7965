/* sysroot.h: Debian packages for any architecture, unpacked in the cache without root. */
#pragma once

#include "util/error.h"

/* The folder that holds `packages` (null-terminated) and all that they need; free it with g_free. It appears whole or
 * not at all, and a second process that wants the same one waits for it. `progress` is told of each step. */
char *bf_sysroot_make(const char *arch, char *const *packages, void (*progress)(const char *step),
                      struct bf_error *err);
