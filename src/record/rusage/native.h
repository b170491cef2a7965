/* native.h: the time and counters methods, which run the command at full speed. */
#pragma once

#include "record/options.h"
#include "record/perf/counters.h"
#include "record/program.h"

/* As bf_record, but leaves the profile's host unknown. With `counters` NULL, this is the time method. */
struct bf_profile *bf_native_record(const struct bf_record_options *options, const struct bf_program *program,
                                    struct bf_counters *counters, int *failure_status, struct bf_error *err);
