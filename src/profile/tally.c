#include "profile/tally.h"

void bf_tally_add_block(struct bf_tally *tally, const struct bf_code_summary *block, double executions)
{
    tally->instructions += executions * block->instructions;
    tally->unknown += executions * block->unknown;
    for (int kind = 0; kind < BF_MIX_COUNT; kind++)
        tally->mix[kind] += executions * block->mix[kind];
}

struct bf_tally *bf_trace_tally_threads(const struct bf_trace *trace)
{
    g_autofree struct bf_code_summary *blocks = g_new(struct bf_code_summary, trace->blocks->len);
    for (unsigned i = 0; i < trace->blocks->len; i++)
        blocks[i] = bf_code_summarize(&g_array_index(trace->blocks, struct bf_block, i).code);
    struct bf_tally *tallies = g_new0(struct bf_tally, trace->threads->len);
    for (unsigned thread = 0; thread < trace->threads->len; thread++) {
        const GArray *counts = g_array_index(trace->threads, struct bf_thread, thread).counts;
        for (unsigned i = 0; i < counts->len; i++) {
            const struct bf_block_count *count = &g_array_index(counts, struct bf_block_count, i);
            bf_tally_add_block(&tallies[thread], &blocks[count->block], (double)count->executions);
        }
    }
    return tallies;
}

double *bf_trace_block_executions(const struct bf_trace *trace)
{
    double *executions = g_new0(double, trace->blocks->len);
    for (unsigned thread = 0; thread < trace->threads->len; thread++) {
        const GArray *counts = g_array_index(trace->threads, struct bf_thread, thread).counts;
        for (unsigned i = 0; i < counts->len; i++) {
            const struct bf_block_count *count = &g_array_index(counts, struct bf_block_count, i);
            executions[count->block] += (double)count->executions;
        }
    }
    return executions;
}
