/* names.h: from what the user typed to the name that was meant. */
#pragma once

#include <stddef.h>

/* The index of `name` in `names`, whatever its letter case, or -1. Null entries are passed over. */
int bf_name_index(const char *const *names, size_t count, const char *name);
/* For "did you mean": the fewest edits that turn `typed` into some stretch of `name`, and a little for the rest of it.
 */
double bf_name_edit_distance(const char *typed, const char *name);
