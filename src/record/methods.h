/* methods.h: which methods will record a program, settled before it starts. */
#pragma once

#include "record/options.h"
#include "record/perf/counters.h"
#include "record/program.h"

/* The set that the options name, or else the best that works here. Returns 0 and fills `err` if one cannot work. Sets
 * `counters` if that method is among them; free it either way. */
unsigned bf_methods_choose(const struct bf_record_options *options, const struct bf_program *program,
                           struct bf_counters **counters, struct bf_error *err);
