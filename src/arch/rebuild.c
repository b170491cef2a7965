#include "arch/rebuild.h"

#include "arch/emit.h"
#include "arch/lower.h"
#include "arch/routine.h"

/* Appends `uop`, or the portable code that does its work on a core that lacks the instruction. */
static void put(GArray *out, struct bf_uop uop, unsigned features)
{
    bool lacks_crypto = uop.op >= BF_OP_AES_ROUND && !(features & BF_FEATURE(CRYPTO));
    bool lacks_crc = uop.op == BF_OP_CRC32 && !(features & BF_FEATURE(CRC32));
    if (lacks_crypto && uop.op == BF_OP_AES_MIX) /* a round's tables do the mixing too */
        return;
    if (lacks_crypto || lacks_crc) {
        uop.flags |= BF_UOP_UNLIKE;
        bf_append_routine(out, &uop, bf_software_crypto);
        return;
    }
    if (uop.op == BF_OP_SIMD128_DOT && !(features & BF_FEATURE(DOTPROD))) {
        /* Each half is a widening multiply and a pairwise accumulation. */
        struct bf_emitter emitter = {
            .uops = out, .instruction = uop.instruction, .flags = BF_UOP_FIRST | BF_UOP_UNLIKE};
        for (int half = 0; half < 2; half++) {
            bf_emit(&emitter, BF_OP_SIMD_INT_MUL_LONG, bf_temporary(0), uop.reads);
            bf_emit_late(&emitter, BF_OP_SIMD128_INT_ALU, uop.writes, bf_temporary(0), uop.late_reads);
        }
        return;
    }
    g_array_append_val(out, uop);
}

/* The upper half of a product of two words is a register of its own on armhf, not 64-bit data to be shifted. */
static void narrow_products(struct bf_uop *block, unsigned count)
{
    uint64_t products = 0;
    for (struct bf_uop *uop = block; uop < block + count; uop++) {
        if (uop->op == BF_OP_INT_SHIFT_IMM && (uop->hints & BF_HINT_DATA64) && (uop->reads.general & products))
            uop->hints = 0;
        products &= ~uop->writes.general;
        products |= uop->op == BF_OP_MUL_LONG ? uop->writes.general : 0;
    }
}

/* NEON on armhf has no double precision, so a block that computes with it also moves its data a lane at a time. */
static void split_doubles(struct bf_uop *block, unsigned count)
{
    bool doubles = false;
    for (const struct bf_uop *uop = block; uop < block + count; uop++)
        doubles |= uop->lanes == 2;
    for (struct bf_uop *uop = block; doubles && uop < block + count; uop++) {
        if (uop->op == BF_OP_SIMD128_LOAD || uop->op == BF_OP_SIMD128_STORE || uop->op == BF_OP_SIMD128_PERMUTE)
            uop->lanes = 2;
        if (uop->op == BF_OP_SIMD128_LOGIC && uop->lanes) /* fabs and fneg stay floating point */
            uop->op = BF_OP_SIMD128_FP_ADD;
    }
}

static void rebuild_for_armhf(struct bf_uop *block, unsigned count, unsigned features, GArray *out)
{
    /* Compilers hand out x19 to x28 in order, and armhf has only r4 to r11 for values that outlive a call. */
    const struct bf_register_roles roles = {.stack = 1ULL << 31, .spilled = 1ULL << 27 | 1ULL << 28};
    unsigned first = out->len;
    narrow_products(block, count);
    split_doubles(block, count);
    for (const struct bf_uop *uop = block; uop < block + count; uop++)
        put(out, *uop, features);
    bf_lower_to_armhf(out, first, roles);
}

static bool is_plain_arithmetic(const struct bf_uop *uop)
{
    return (uop->op == BF_OP_INT_ALU || uop->op == BF_OP_INT_ALU_IMM) && !(uop->hints & BF_HINT_PREDICATED);
}

/* Whether A64 does the work of two AArch32 instructions in one; if so, `first` becomes it. */
static bool fuse(struct bf_uop *first, const struct bf_uop *second)
{
    bool feeds = bf_overlap(first->writes, second->reads), passes_flags = first->writes.general & BF_FLAGS.general;
    if (!feeds || ((first->hints | second->hints) & BF_HINT_PREDICATED))
        return false;
    if (passes_flags && is_plain_arithmetic(first) && is_plain_arithmetic(second) &&
        bf_overlap(second->reads, BF_FLAGS)) { /* adds and adc, on the halves of a 64-bit value */
        first->reads.general |= second->reads.general & ~first->writes.general;
        first->writes = BF_JOIN(first->writes, second->writes);
        return true;
    }
    if (first->op == BF_OP_MOVE_GPR_TO_FP && second->op == BF_OP_FP_CONVERT)
        first->op = BF_OP_FP_CONVERT_FROM_GPR;
    else if (first->op == BF_OP_FP_CONVERT && second->op == BF_OP_MOVE_FP_TO_GPR)
        first->op = BF_OP_FP_CONVERT_TO_GPR;
    else
        return false;
    first->writes = BF_JOIN(first->writes, second->writes);
    return true;
}

/* A64 has no predication: an access goes behind a branch, and a result is selected. */
static void put_predicated(GArray *out, struct bf_uop uop, unsigned features)
{
    struct bf_emitter emitter = {.uops = out, .instruction = uop.instruction, .flags = BF_UOP_FIRST};
    struct bf_registers targets = uop.writes, sources = uop.reads;
    bool accesses = bf_op_loads(uop.op) || bf_op_stores(uop.op);
    if (accesses && (uop.flags & BF_UOP_FIRST))
        bf_emit_branch(&emitter, BF_BRANCH_CONDITIONAL, BF_NO_REGISTERS, BF_FLAGS)->flags |= BF_UOP_SYNTHETIC;
    if (accesses || uop.op == BF_OP_BRANCH || (uop.flags & BF_UOP_WRITEBACK) || targets.general == BF_FLAGS.general) {
        put(out, uop, features);
        return;
    }
    if (uop.op != BF_OP_INT_MOVE && uop.op != BF_OP_FP_MOVE) {
        uop.reads.general &= ~BF_FLAGS.general;
        uop.late_reads = BF_NO_REGISTERS;
        uop.writes = sources = bf_temporary(1);
        put(out, uop, features);
    }
    bf_emit(&emitter, targets.vector ? BF_OP_FP_MOVE : BF_OP_COND_SELECT, targets, BF_JOIN(sources, targets, BF_FLAGS));
}

/* A carry betrays 64-bit values or a division routine, and their other instructions cannot be told from the rest. */
static void doubt_carries(struct bf_uop *block, unsigned count)
{
    bool carries = false;
    for (const struct bf_uop *uop = block; uop < block + count; uop++)
        carries |= is_plain_arithmetic(uop) && bf_overlap(uop->reads, BF_FLAGS);
    for (struct bf_uop *uop = block; carries && uop < block + count; uop++)
        uop->flags |= BF_UOP_UNLIKE;
}

static void rebuild_for_arm64(struct bf_uop *block, unsigned count, unsigned features, GArray *out)
{
    doubt_carries(block, count);
    for (unsigned i = 0; i < count; i++) {
        struct bf_uop uop = block[i];
        if (uop.op == BF_OP_NOP || (uop.op == BF_OP_MOVE_FP_TO_GPR && uop.writes.general == BF_FLAGS.general))
            continue; /* it, and vmrs: fcmp sets the flags itself */
        if (i + 1 < count && fuse(&uop, &block[i + 1]))
            i++;
        if (uop.op == BF_OP_FP_COMPARE)
            uop.writes = BF_FLAGS;
        else if (uop.op == BF_OP_FP_MLA_S || uop.op == BF_OP_FP_MLA_D)
            uop.op = uop.op == BF_OP_FP_MLA_S ? BF_OP_FP_FMA_S : BF_OP_FP_FMA_D;
        if (uop.hints & BF_HINT_PREDICATED) {
            put_predicated(out, uop, features);
            continue;
        }
        /* Each pair of a push or pop is an instruction of its own, and so is the return. */
        bool in_row = !bf_op_is_vector(uop.op) && uop.op != BF_OP_SIMD128_LOAD && uop.op != BF_OP_SIMD128_STORE;
        if (in_row && !(uop.flags & BF_UOP_WRITEBACK))
            uop.flags |= BF_UOP_FIRST;
        put(out, uop, features);
    }
}

void bf_rebuild(struct bf_uop *block, unsigned count, enum bf_isa target, unsigned features, GArray *out)
{
    if (count == 0)
        return;
    if (target == BF_ISA_ARM)
        rebuild_for_armhf(block, count, features, out);
    else
        rebuild_for_arm64(block, count, features, out);
}
