#include "arch/arm_common/simd.h"

const struct bf_simd_form bf_simd_different_lengths[16] = {
    ALU_LONG,   ALU_WIDE,     ALU_LONG,   ALU_WIDE, /* addl, addw, subl, subw */
    ALU_NARROW, ALU_ADD_LONG, ALU_NARROW, ALU_LONG, /* addhn, abal, subhn, abdl */
    MLA_LONG,   MLA_LONG,     MLA_LONG,   MLA_LONG, /* mlal, qdmlal, mlsl, qdmlsl */
    MUL_LONG,   MUL_LONG,     MUL_LONG,             /* mull, qdmull, pmull of bytes */
};

const struct bf_simd_form bf_simd_sha[8] = {SHA1, SHA1, SHA1, SHA_SCHEDULE, SHA256, SHA256, SHA_SCHEDULE};

enum bf_op bf_simd_op(struct bf_simd_form form, bool quad)
{
    static const uint8_t doubled[BF_OP_COUNT] = {
        [BF_OP_SIMD64_LOGIC] = BF_OP_SIMD128_LOGIC,     [BF_OP_SIMD64_INT_ALU] = BF_OP_SIMD128_INT_ALU,
        [BF_OP_SIMD64_SHIFT] = BF_OP_SIMD128_SHIFT,     [BF_OP_SIMD64_INT_MUL] = BF_OP_SIMD128_INT_MUL,
        [BF_OP_SIMD64_PERMUTE] = BF_OP_SIMD128_PERMUTE, [BF_OP_SIMD64_TBL] = BF_OP_SIMD128_TBL,
        [BF_OP_SIMD64_FP_ADD] = BF_OP_SIMD128_FP_ADD,   [BF_OP_SIMD64_FP_MUL] = BF_OP_SIMD128_FP_MUL,
        [BF_OP_SIMD64_FMA] = BF_OP_SIMD128_FMA,
    };
    quad |= (form.shape & (BF_SIMD_LONG | BF_SIMD_WIDE | BF_SIMD_NARROW)) != 0;
    return quad && doubled[form.op] ? doubled[form.op] : form.op;
}

bool bf_simd_emit(struct bf_arm_state *decoder, struct bf_simd_form form, enum bf_op op, struct bf_registers target,
                  struct bf_registers sources)
{
    decoder->features |= form.features;
    bf_emit_late(&decoder->out, op, BF_JOIN(target, bf_only_if(form.shape & BF_SIMD_SWAPS, sources)),
                 BF_JOIN(sources, bf_only_if(form.shape & (BF_SIMD_MERGES | BF_SIMD_SWAPS), target)),
                 bf_only_if(form.shape & BF_SIMD_ACCUMULATES, target));
    return form.op != BF_OP_NOP;
}

void bf_simd_transfer(struct bf_arm_state *decoder, const struct bf_simd_transfer *transfer)
{
    static const uint8_t ops[2][2] = {{BF_OP_SIMD64_STORE, BF_OP_SIMD128_STORE},
                                      {BF_OP_SIMD64_LOAD, BF_OP_SIMD128_LOAD}};
    struct bf_emitter *out = &decoder->out;
    struct bf_registers all = bf_union(transfer->registers, transfer->count), loaded = {0};
    unsigned per_access = 16 / transfer->bytes_each;
    for (unsigned first = 0; first < transfer->count; first += per_access) {
        unsigned count = MIN(per_access, transfer->count - first), bytes = count * transfer->bytes_each;
        struct bf_registers data = bf_union(transfer->registers + first, count);
        if (transfer->interleaved)
            data = bf_temporary(first);
        if (transfer->interleaved && !transfer->loads)
            bf_emit(out, bytes > 8 ? BF_OP_SIMD128_PERMUTE : BF_OP_SIMD64_PERMUTE, data, all);
        struct bf_uop *access = bf_emit_access(out, ops[transfer->loads][bytes > 8], bytes, data, transfer->address);
        if (transfer->loads && transfer->merges && !transfer->interleaved)
            access->late_reads = data;
        loaded = BF_JOIN(loaded, data);
    }
    for (unsigned first = 0; transfer->interleaved && transfer->loads && first < transfer->count; first += per_access) {
        unsigned count = MIN(per_access, transfer->count - first);
        struct bf_registers targets = bf_union(transfer->registers + first, count);
        bf_emit(out, count * transfer->bytes_each > 8 ? BF_OP_SIMD128_PERMUTE : BF_OP_SIMD64_PERMUTE, targets,
                BF_JOIN(loaded, bf_only_if(transfer->merges, targets)));
    }
}
