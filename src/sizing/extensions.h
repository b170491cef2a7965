/* extensions.h: the optional ARM instructions that a trace executed, held against those that a board has. */
#pragma once

#include "model/model.h"

struct bf_extensions;

/* Borrows the profile for its life. */
struct bf_extensions *bf_extensions_new(const struct bf_profile *profile);
void bf_extensions_free(struct bf_extensions *extensions);

/* Why the program would die on the estimate's board, or NULL; free it with g_free. Code that may have been chosen for
 * the CPU at run time is no such reason: it adds a warning to the estimate. */
char *bf_extensions_check(const struct bf_extensions *extensions, struct bf_estimate *estimate);
