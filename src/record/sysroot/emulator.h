/* emulator.h: Debian 12's qemu-user, which has plugins, unpacked among the user's data. */
#pragma once

#include "util/error.h"

/* Fetches it from the Debian mirror at `mirror`, or from the system's own if that is NULL, and replaces any earlier
 * copy. Returns its folder; free it with g_free. `progress` is told of each step. */
char *bf_emulator_fetch(const char *mirror, void (*progress)(const char *step), struct bf_error *err);
