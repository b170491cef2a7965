/* ram.h: whether a program's memory fits a board. */
#pragma once

#include "model/model.h"

/* Why `instances` copies of the program do not fit, or NULL; free it with g_free. Where they fit, `ram_bytes` is the
 * smallest option that holds them, if that is known. Doubts become warnings of the estimate. */
char *bf_ram_check(struct bf_estimate *estimate, const struct bf_profile *profile, unsigned instances,
                   double *ram_bytes);
/* How many copies the board's largest option holds; may be unknown. */
double bf_ram_instances(const struct bf_board *board, const struct bf_profile *profile);
