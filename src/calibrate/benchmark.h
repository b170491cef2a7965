/* benchmark.h: measuring every cluster of this machine. */
#pragma once

#include "calibrate/machine.h"
#include "util/error.h"

/* Takes about eight seconds for each cluster. `progress` is told of each step. Clusters come out fastest first, less
 * any that this process may not run on. Clear `machine` even after a failure. */
int bf_benchmark_machine(struct bf_machine *machine, void (*progress)(const char *step), GPtrArray *warnings,
                         struct bf_error *err);
