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

/* The memory of programs that run at once. Starts as zeros. */
struct bf_ram_sum {
    double kept_bytes, guessed_bytes;
    double file_bytes; /* that the kernel may drop */
    bool incomplete;   /* some program's is unknown */
};
void bf_ram_add(struct bf_ram_sum *sum, const struct bf_profile *profile, const struct bf_requirement *requirement);
/* As bf_ram_check, for all of them. Address space is each program's own affair. */
const struct bf_warning *bf_ram_check_sum(GPtrArray *warnings, const struct bf_board *board, struct bf_ram_sum sum,
                                          double min_ram_bytes, double *ram_bytes);
