/* names.h: names as users type them. */
#pragma once

#include <stddef.h>

/* The index of `name` in `names`, whatever its letter case, or -1. Null entries are passed over. */
int bf_name_index(const char *const *names, size_t count, const char *name);
/* For "did you mean": the fewest edits that turn `typed` into some stretch of `name`, and a little for the rest of it.
 */
double bf_name_edit_distance(const char *typed, const char *name);
/* The word, in quotes if a shell needs them, for a command that the user may copy. Free it with g_free. */
char *bf_shell_word(const char *word);
