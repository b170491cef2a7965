#include "model/cpu/code.h"

static bool is_slow(enum bf_op op)
{
    return bf_op_has(op, BF_TRAIT_DIVIDES) || op == BF_OP_ATOMIC || op == BF_OP_BARRIER || op == BF_OP_ZERO_LINE;
}

static struct bf_code_totals count_totals(const struct bf_trace *trace, const struct bf_decoded_code *code,
                                          enum bf_isa target)
{
    struct bf_code_totals totals = {0};
    double uops = 0;
    for (unsigned thread = 0; thread < trace->threads->len; thread++) {
        const GArray *counts = g_array_index(trace->threads, struct bf_thread, thread).counts;
        for (unsigned i = 0; i < counts->len; i++) {
            const struct bf_block_count *count = &g_array_index(counts, struct bf_block_count, i);
            const struct bf_block_uops *block = &code->blocks[count->block];
            double executions = (double)count->executions;
            totals.instructions += executions * block->target_instructions;
            totals.divisions += executions * block->divisions;
            uops += executions * block->count;
            totals.approximated_share += executions * block->approximated_uops;
            if (g_array_index(trace->blocks, struct bf_block, count->block).code.isa != target)
                totals.translated_share += executions * block->count;
        }
    }
    totals.approximated_share /= fmax(uops, 1);
    totals.translated_share /= fmax(uops, 1);
    return totals;
}

struct bf_decoded_code bf_decoded_code_of(const struct bf_trace *trace, enum bf_isa target, unsigned features)
{
    struct bf_decoded_code code = {.uops = g_array_new(FALSE, FALSE, sizeof(struct bf_uop)),
                                   .blocks = g_new0(struct bf_block_uops, trace->blocks->len)};
    for (unsigned index = 0; index < trace->blocks->len; index++) {
        const struct bf_code *recorded = &g_array_index(trace->blocks, struct bf_block, index).code;
        struct bf_block_uops *block = &code.blocks[index];
        block->first = code.uops->len;
        bf_code_to_uops(recorded, target, features, code.uops);
        block->count = code.uops->len - block->first;
        for (unsigned i = block->first; i < code.uops->len; i++) {
            const struct bf_uop *uop = &g_array_index(code.uops, struct bf_uop, i);
            block->target_instructions += (uop->flags & BF_UOP_FIRST) != 0;
            block->approximated_uops += (uop->flags & (BF_UOP_UNKNOWN | BF_UOP_UNLIKE)) != 0;
            block->vector_uops += bf_op_is_vector(uop->op);
            block->load_uops += bf_op_loads(uop->op);
            block->divisions += uop->op == BF_OP_DIV32 || uop->op == BF_OP_DIV64;
            block->slow_uops += is_slow(uop->op);
        }
        /* On the target, a JIT compiler would have made other code, or an interpreter would have run. */
        if (recorded->isa != target && g_array_index(trace->blocks, struct bf_block, index).module == BF_NONE)
            block->approximated_uops = block->count;
        block->recorded_instructions =
            recorded->isa == target ? block->target_instructions : bf_code_summarize(recorded).instructions;
    }
    code.totals = count_totals(trace, &code, target);
    return code;
}

void bf_decoded_code_clear(struct bf_decoded_code *code)
{
    g_array_unref(code->uops);
    g_free(code->blocks);
}
