/* fallback.h: hot code that stands in for instructions which the traced program was not told of. */
#pragma once

#include "elf/symbols.h"
#include "profile/trace.h"

/* A function that ran, with its blocks. */
struct bf_ran_function {
    uint32_t function;           /* index into the trace's functions */
    const uint32_t *first, *end; /* indexes into its blocks */
};

/* Sets `fallback_for` of the `hot` functions (struct bf_ran_function) of one file, which asks about the CPU. The
 * trace's functions end with that file's. `executions` is by block. */
void bf_mark_fallbacks(struct bf_trace *trace, const struct bf_symbols *symbols, const GArray *hot,
                       const double *executions);
