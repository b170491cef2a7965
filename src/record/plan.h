/* plan.h: which methods will record a program, settled before it starts. */
#pragma once

#include "record/perf/counters.h"
#include "record/program.h"
#include "record/record.h"

struct bf_plan {
    unsigned methods;
    struct bf_counters *counters; /* if that is among the methods */
    GPtrArray *warnings;
};

/* Fails unless every method that was named can work. Clear the plan either way. */
int bf_plan_make(const struct bf_record_options *options, const struct bf_program *program, struct bf_plan *plan,
                 struct bf_error *err);
void bf_plan_clear(struct bf_plan *plan);
