/* names.h: from a name to its enum value. */
#pragma once

#include <stddef.h>

/* The index of `name` in `names`, whatever its letter case, or -1. Null entries are passed over. */
int bf_name_index(const char *const *names, size_t count, const char *name);
