#include "model/cpu/code.h"

#include "arch/emit.h"
#include "model/cpu/origin.h"
#include "profile/tally.h"

static bool is_slow(enum bf_op op)
{
    return bf_op_has(op, BF_TRAIT_DIVIDES) || op == BF_OP_ATOMIC || op == BF_OP_BARRIER || op == BF_OP_ZERO_LINE;
}

static struct bf_code_totals count_totals(const struct bf_trace *trace, const struct bf_decoded_code *code,
                                          enum bf_isa target)
{
    struct bf_code_totals totals = code->totals;
    double uops = 0;
    g_autofree double *counts = bf_trace_block_executions(trace);
    for (unsigned i = 0; i < trace->blocks->len; i++) {
        const struct bf_block_uops *block = &code->blocks[i];
        totals.instructions += counts[i] * block->target_instructions;
        totals.divisions += counts[i] * block->divisions;
        uops += counts[i] * block->count;
        totals.approximated_share += counts[i] * block->approximated_uops;
        if (g_array_index(trace->blocks, struct bf_block, i).code.isa != target)
            totals.translated_share += counts[i] * block->count;
    }
    totals.approximated_share /= fmax(uops, 1);
    totals.translated_share /= fmax(uops, 1);
    return totals;
}

struct translation {
    enum bf_isa target;
    unsigned features;
    enum bf_code_reading reading;
};

/* Both assumed: a plain loop's instructions for each element, to count and to clamp, and how much a compiler gains by
 * vectors of floats.
 */
enum { LOOP_INSTRUCTIONS = 6, FLOAT_LANES = 4 };
/* Keeps a few blocks within one window. */
enum { LONGEST_FILLER = 4000 };

/* Work that is not in the recorded code, and follows on from the last such. */
static void append_filler(GArray *uops, unsigned instructions)
{
    const struct bf_registers chain = bf_general(63);
    bf_emit_routine(uops, &(struct bf_uop){.reads = chain, .writes = chain},
                    (struct bf_routine){.instructions = MIN(instructions, LONGEST_FILLER)});
}

/* The instructions of a plain loop that does the work of these vector micro-ops. */
static unsigned fallback_length(const GArray *uops, unsigned first, unsigned lanes)
{
    unsigned each = LOOP_INSTRUCTIONS;
    for (unsigned i = first; i < uops->len; i++) {
        const struct bf_uop *uop = &g_array_index(uops, struct bf_uop, i);
        each += bf_ops[uop->op].mix == BF_MIX_SIMD || bf_op_has(uop->op, BF_TRAIT_VECTOR_DATA);
    }
    return lanes * each;
}

/* Every ABI here passes the first float, and returns one, in vector register 0. */
static void append_entry(GArray *uops, const struct bf_block_origin *origin)
{
    struct bf_emitter out = {.uops = uops, .flags = BF_UOP_FIRST | BF_UOP_SYNTHETIC};
    struct bf_registers result = origin->op == BF_OP_FP_CONVERT_TO_GPR ? bf_general(0) : bf_vector(0);
    if (origin->op != BF_OP_NOP)
        bf_emit(&out, origin->op, result, bf_vector(0));
    if (origin->stays_a_call)
        bf_emit_branch(&out, BF_BRANCH_RETURN, BF_NO_REGISTERS, BF_NO_REGISTERS);
}

static void append_block(GArray *uops, const struct bf_code *code, const struct bf_block_origin *origin,
                         struct translation how)
{
    if (origin->part == BF_CALL_ENTRY)
        append_entry(uops, origin);
    if (origin->part == BF_CALL_ENTRY || origin->part == BF_CALL_INSIDE)
        return;
    unsigned first = uops->len;
    /* The C library divides sizes and longs. */
    bf_code_read_as(code, how.target, how.features, origin->in_c_library ? BF_READING_LIKELY : how.reading, uops);
    if (origin->part == BF_CALL_SITE && uops->len > first &&
        g_array_index(uops, struct bf_uop, uops->len - 1).op == BF_OP_BRANCH)
        g_array_set_size(uops, uops->len - 1);
    if (how.reading != BF_READING_SLOWEST)
        return;
    if (origin->fallback_lanes)
        append_filler(uops, fallback_length(uops, first, origin->fallback_lanes));
    /* Functions of 113 bits take about twice the terms of those of 64. */
    else if (origin->long_double)
        append_filler(uops, uops->len - first);
}

/* `uops` are the block's in the likely reading. */
static void count_doubts(struct bf_code_totals *totals, const struct bf_code *code,
                         const struct bf_block_origin *origin, struct translation how, const struct bf_uop *uops,
                         unsigned count, double executions)
{
    if (origin->vectorizable)
        totals->doubted_instructions[BF_READING_QUICKEST][BF_DOUBT_MATH_CALLS] +=
            executions * count * (1 - 1.0 / FLOAT_LANES);
    bool divides = false;
    for (unsigned i = 0; i < count; i++)
        divides |= (uops[i].flags & BF_UOP_WIDTH_GUESSED) != 0;
    if (!divides && !origin->fallback_lanes && !origin->long_double)
        return;
    for (how.reading = BF_READING_QUICKEST; how.reading < BF_READING_COUNT; how.reading++) {
        bool slowest = how.reading == BF_READING_SLOWEST;
        enum bf_doubt doubt = slowest && origin->fallback_lanes ? BF_DOUBT_HAND_VECTORS
                              : origin->long_double             ? BF_DOUBT_LONG_DOUBLE
                                                                : BF_DOUBT_DIVISION;
        g_autoptr(GArray) other = g_array_new(FALSE, FALSE, sizeof(struct bf_uop));
        append_block(other, code, origin, how);
        totals->doubted_instructions[how.reading][doubt] += executions * fabs((double)other->len - count);
    }
}

struct bf_decoded_code bf_decoded_code_of(const struct bf_trace *trace, enum bf_isa target, unsigned features,
                                          enum bf_code_reading reading)
{
    struct bf_decoded_code code = {.uops = g_array_new(FALSE, FALSE, sizeof(struct bf_uop)),
                                   .blocks = g_new0(struct bf_block_uops, trace->blocks->len)};
    struct translation how = {target, features, reading};
    g_autofree struct bf_block_origin *origins = bf_origins_of(trace, target);
    g_autofree double *executions = bf_trace_block_executions(trace);
    for (unsigned index = 0; index < trace->blocks->len; index++) {
        const struct bf_code *recorded = &g_array_index(trace->blocks, struct bf_block, index).code;
        struct bf_block_uops *block = &code.blocks[index];
        block->first = code.uops->len;
        append_block(code.uops, recorded, &origins[index], how);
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
        if (reading == BF_READING_LIKELY && block->count)
            count_doubts(&code.totals, recorded, &origins[index], how,
                         &g_array_index(code.uops, struct bf_uop, block->first), block->count, executions[index]);
    }
    code.totals = count_totals(trace, &code, target);
    return code;
}

void bf_decoded_code_clear(struct bf_decoded_code *code)
{
    g_array_unref(code->uops);
    g_free(code->blocks);
}
