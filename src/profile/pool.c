#include "profile/pool.h"

static int busiest_first(const void *left, const void *right)
{
    uint64_t a = (*(struct bf_thread *const *)left)->instructions;
    uint64_t b = (*(struct bf_thread *const *)right)->instructions;
    return (a < b) - (a > b);
}

static void drain(GArray *counts, uint64_t *executions)
{
    for (unsigned i = 0; i < counts->len; i++) {
        const struct bf_block_count *count = &g_array_index(counts, struct bf_block_count, i);
        executions[count->block] += count->executions;
    }
    g_array_set_size(counts, 0);
}

void bf_trace_pool_counts(struct bf_trace *trace, size_t most)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_sized_new(trace->threads->len);
    for (unsigned i = 0; i < trace->threads->len; i++)
        g_ptr_array_add(threads, &g_array_index(trace->threads, struct bf_thread, i));
    g_ptr_array_sort(threads, busiest_first);
    g_autofree uint64_t *executions = g_new0(uint64_t, trace->blocks->len);
    drain(trace->pooled_counts, executions);
    for (unsigned i = 0; i < threads->len; i++) {
        GArray *counts = ((struct bf_thread *)threads->pdata[i])->counts;
        if (counts->len <= most)
            most -= counts->len;
        else
            drain(counts, executions);
    }
    for (uint32_t block = 0; block < trace->blocks->len; block++)
        if (executions[block])
            g_array_append_vals(trace->pooled_counts, &(struct bf_block_count){block, executions[block]}, 1);
}
