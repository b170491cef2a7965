/* ram.h: whether a program's memory fits a board. */
#pragma once

#include "diag/warnings.h"
#include "sizing/requirement.h"

/* Adds to the estimate's warnings, and returns the one that rules its board out, or NULL. Where the required copies of
 * the program fit, `ram_bytes` is the smallest option that holds them, if that is known. */
const struct bf_warning *bf_ram_check(struct bf_estimate *estimate, const struct bf_profile *profile,
                                      const struct bf_requirement *requirement, double *ram_bytes);
/* The board's smallest option of `min_ram_bytes` or more that has room for `needed_bytes`; may be unknown. */
double bf_ram_option(const struct bf_board *board, double needed_bytes, double min_ram_bytes);
/* How many copies the board is known to hold; unknown if their memory is. */
double bf_ram_instances(const struct bf_board *board, const struct bf_profile *profile,
                        const struct bf_requirement *requirement);
/* The memory that one copy must keep in RAM. May be a guess, or unknown. */
double bf_ram_needed(const struct bf_profile *profile, const struct bf_requirement *requirement);
/* Adds the warnings on memory that hold for every board. */
void bf_ram_warn(GPtrArray *warnings, const struct bf_profile *profile, const struct bf_requirement *requirement);
