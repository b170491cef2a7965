/* blocks.h: the cycles of each block: its exact count, times what one execution cost in the windows. */
#pragma once

#include "model/cpu/pipeline.h"

/* Returns one figure for each of the trace's blocks. Free it with g_free. */
double *bf_block_cycles(const struct bf_trace *trace, const struct bf_decoded_code *code, double resident_pages,
                        const struct bf_core_model *machine, struct bf_pipeline *pipeline);
