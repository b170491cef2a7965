#include "profile/tally.h"

#include "util/figure.h"

void bf_tally_add_block(struct bf_tally *tally, const struct bf_code_summary *block, double executions)
{
    tally->instructions += executions * block->instructions;
    tally->unknown += executions * block->unknown;
    for (int kind = 0; kind < BF_MIX_COUNT; kind++)
        tally->mix[kind] += executions * block->mix[kind];
}

static struct bf_tally unknown_tally(double instructions)
{
    struct bf_tally tally = {.instructions = instructions, .unknown = BF_UNKNOWN};
    for (int kind = 0; kind < BF_MIX_COUNT; kind++)
        tally.mix[kind] = BF_UNKNOWN;
    return tally;
}

struct bf_tally *bf_trace_tally_threads(const struct bf_trace *trace)
{
    g_autofree struct bf_code_summary *blocks = g_new(struct bf_code_summary, trace->blocks->len);
    for (unsigned i = 0; i < trace->blocks->len; i++)
        blocks[i] = bf_code_summarize(&g_array_index(trace->blocks, struct bf_block, i).code);
    struct bf_tally *tallies = g_new0(struct bf_tally, trace->threads->len);
    for (unsigned thread = 0; thread < trace->threads->len; thread++) {
        const struct bf_thread *own = &g_array_index(trace->threads, struct bf_thread, thread);
        const GArray *counts = own->counts;
        if (!counts->len && own->instructions)
            tallies[thread] = unknown_tally((double)own->instructions);
        for (unsigned i = 0; i < counts->len; i++) {
            const struct bf_block_count *count = &g_array_index(counts, struct bf_block_count, i);
            bf_tally_add_block(&tallies[thread], &blocks[count->block], (double)count->executions);
        }
    }
    return tallies;
}

static void add_counts(double *executions, const GArray *counts)
{
    for (unsigned i = 0; i < counts->len; i++) {
        const struct bf_block_count *count = &g_array_index(counts, struct bf_block_count, i);
        executions[count->block] += (double)count->executions;
    }
}

double *bf_trace_block_executions(const struct bf_trace *trace)
{
    double *executions = g_new0(double, trace->blocks->len);
    add_counts(executions, trace->pooled_counts);
    for (unsigned thread = 0; thread < trace->threads->len; thread++)
        add_counts(executions, g_array_index(trace->threads, struct bf_thread, thread).counts);
    return executions;
}
