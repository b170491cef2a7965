/* plan.h: programs that are to share a board, and what each must achieve. */
#pragma once

#include "sizing/plan_row.h"

enum { BF_MAX_PLAN_PROGRAMS = 256 };

struct bf_plan {
    char *path;
    GArray *programs;     /* struct bf_plan_program, in the file's order; at least one */
    GHashTable *profiles; /* by path, so that rows share one */
    GPtrArray *warnings;  /* on the file */
};

/* Reads a CSV file and the profiles that it names, which are sought from its folder. "-" is standard input. `margin` is
 * that of rows with none of their own. */
struct bf_plan *bf_plan_read(const char *path, double margin, struct bf_error *err);
void bf_plan_free(struct bf_plan *plan); /* accepts NULL */

static inline struct bf_plan_program *bf_plan_program(const struct bf_plan *plan, unsigned index)
{
    return &g_array_index(plan->programs, struct bf_plan_program, index);
}

bool bf_plan_has_demand(const struct bf_plan *plan);
