/* window.h: the time and counters methods for --pid and --load, which measure a part of a program's life. */
#pragma once

#include "record/perf/counters.h"
#include "record/program.h"
#include "record/service/service.h"

/* As bf_native_record. `service` is NULL without --load. */
struct bf_profile *bf_window_record(const struct bf_record_options *options, const struct bf_program *program,
                                    struct bf_counters *counters, struct bf_service *service, int *failure_status,
                                    struct bf_error *err);
