/* plan_row.h: the columns of a plan, and what the cells of one row ask for. */
#pragma once

#include "sizing/requirement.h"

struct bf_plan_program {
    unsigned line;
    char *name; /* for people, and like no other's */
    char *file; /* the profile, as the plan gives it */
    const struct bf_profile *profile;
    struct bf_requirement requirement; /* with no demand, it is only a load on the others */
    struct bf_placement placement;
};

enum bf_plan_column {
    BF_PLAN_PROFILE,
    BF_PLAN_NAME,
    BF_PLAN_DEADLINE,
    BF_PLAN_REALTIME,
    BF_PLAN_RATE,
    BF_PLAN_ITEMS,
    BF_PLAN_INSTANCES,
    BF_PLAN_PRIORITY,
    BF_PLAN_CPUS,
    BF_PLAN_MARGIN,
    BF_PLAN_PEAK_MEMORY,
    BF_PLAN_COLUMN_COUNT
};
extern const char *const bf_plan_column_names[BF_PLAN_COLUMN_COUNT];

/* Sets the program's requirement and placement, but for a margin that the row does not give. An empty cell is NULL. The
 * error names the column, and not the line. */
int bf_plan_row_read(char *const cells[BF_PLAN_COLUMN_COUNT], struct bf_plan_program *program, struct bf_error *err);
/* As the column `cpus` takes them: "0-2,5". Free it with g_free. */
char *bf_plan_cpus_text(uint64_t cpus);
