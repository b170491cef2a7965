/* tally.h: a trace's block counts, turned into counts of instructions. */
#pragma once

#include "profile/trace.h"

struct bf_tally {
    double instructions;
    double unknown; /* instructions that the decoder did not recognise */
    double mix[BF_MIX_COUNT];
};

void bf_tally_add_block(struct bf_tally *tally, const struct bf_code_summary *block, double executions);
/* One for each thread; free them with g_free. The mix of one whose counts are pooled is unknown. */
struct bf_tally *bf_trace_tally_threads(const struct bf_trace *trace);
/* How often each block ran, over all threads; free them with g_free. */
double *bf_trace_block_executions(const struct bf_trace *trace);
