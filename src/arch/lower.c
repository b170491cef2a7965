#include "arch/lower.h"

#include "arch/routine.h"
#include "arch/width.h"

/* Of r0 to r12 and lr, what is left beside the stack pointer's, which counts as live too. */
enum { CORE_REGISTERS = 13 };

static const uint64_t flag_registers = 1ULL << BF_REG_FLAGS | 1ULL << BF_REG_FP_FLAGS;
static const uint64_t scratch = 1ULL << 63;

/* libgcc's shift-and-subtract loops, for quotients of about 8 bits, and its conversions of 64-bit integers. */
static const struct bf_routine divide32 = {55, 5, 1}, divide64 = {170, 24, 2}, convert64 = {28, 5, 0};

/* What an operation on a pair of registers becomes: `last`, after `others` more of the class `other`. */
static const struct pair_form {
    uint8_t last, other, others;
    bool in_series; /* the last needs the others */
} pair_forms[BF_OP_COUNT] = {
    [BF_OP_INT_MOVE] = {BF_OP_INT_MOVE, BF_OP_INT_MOVE, 1, false},
    [BF_OP_INT_ALU_IMM] = {BF_OP_INT_ALU_IMM, BF_OP_INT_ALU_IMM, 1, false},
    [BF_OP_INT_ALU] = {BF_OP_INT_ALU, BF_OP_INT_ALU, 1, false},
    [BF_OP_INT_ALU_SHIFT_SMALL] = {BF_OP_INT_ALU, BF_OP_INT_SHIFT_IMM, 3, true},
    [BF_OP_INT_ALU_SHIFT] = {BF_OP_INT_ALU, BF_OP_INT_SHIFT_IMM, 3, true},
    [BF_OP_INT_LOGIC_SHIFT] = {BF_OP_INT_LOGIC_SHIFT, BF_OP_INT_LOGIC_SHIFT, 3, true},
    [BF_OP_INT_SHIFT_IMM] = {BF_OP_INT_LOGIC_SHIFT, BF_OP_INT_SHIFT_IMM, 2, true},
    [BF_OP_INT_SHIFT_REG] = {BF_OP_INT_ALU, BF_OP_INT_SHIFT_REG, 6, true},
    [BF_OP_INT_BITFIELD_INSERT] = {BF_OP_INT_BITFIELD_INSERT, BF_OP_INT_BITFIELD_INSERT, 1, false},
    [BF_OP_COND_SELECT] = {BF_OP_COND_SELECT, BF_OP_COND_SELECT, 1, false},
    [BF_OP_MUL64] = {BF_OP_MUL_LONG, BF_OP_MUL32, 3, true},
    [BF_OP_MUL_HIGH] = {BF_OP_INT_ALU, BF_OP_MUL_LONG, 4, true},
};

/* The same operation on a pointer or a size. */
static const uint8_t narrow_ops[BF_OP_COUNT] = {
    [BF_OP_MUL64] = BF_OP_MUL32,
    [BF_OP_MUL_HIGH] = BF_OP_MUL_LONG,
    [BF_OP_LOAD_PAIR] = BF_OP_LOAD_PAIR32,
    [BF_OP_STORE_PAIR] = BF_OP_STORE_PAIR32,
};

struct lowering {
    GArray *out;
    struct bf_register_roles roles;
    bool in_save;                     /* the last instruction was a push or pop, which can take more registers */
    double reloads_owed, stores_owed; /* fractions of an instruction */
};

static void put(struct lowering *lowering, struct bf_uop uop)
{
    g_array_append_val(lowering->out, uop);
}

/* Adds an instruction on which nothing depends. */
static void put_extra(struct lowering *lowering, const struct bf_uop *beside, enum bf_op op)
{
    put(lowering, (struct bf_uop){.op = op,
                                  .instruction = beside->instruction,
                                  .flags = BF_UOP_FIRST | BF_UOP_SYNTHETIC,
                                  .bytes = bf_op_loads(op) || bf_op_stores(op) ? 4 : 0});
}

/* Moves the general registers that `uop` reads to an instruction of their own, ahead of it. */
static void put_ahead(struct lowering *lowering, struct bf_uop *uop, enum bf_op op, uint64_t link)
{
    put(lowering, (struct bf_uop){.op = op,
                                  .reads.general = uop->reads.general,
                                  .writes.general = link,
                                  .instruction = uop->instruction,
                                  .flags = BF_UOP_FIRST});
    uop->reads.general = link;
}

/* Splits it into `parts` instructions side by side. Only the last writes, so that none waits for another. */
static void put_parts(struct lowering *lowering, struct bf_uop uop, enum bf_op op, unsigned parts)
{
    uop.op = op;
    uop.bytes /= parts;
    struct bf_uop part = uop;
    part.writes = (struct bf_registers){0};
    for (unsigned i = 1; i < parts; i++) {
        put(lowering, part);
        part.flags |= BF_UOP_FIRST;
    }
    uop.flags = part.flags;
    put(lowering, uop);
}

static void lower_pair_arithmetic(struct lowering *lowering, struct bf_uop uop)
{
    const struct pair_form *form = &pair_forms[uop.op];
    struct bf_uop other = uop;
    other.op = form->other;
    other.writes = (struct bf_registers){.general = scratch};
    for (unsigned i = 0; i < form->others; i++)
        put(lowering, other);
    /* The partial products have to be added up, with their carries. */
    for (unsigned i = 0; uop.op == BF_OP_MUL_HIGH && i < 4; i++)
        put_extra(lowering, &uop, BF_OP_INT_ALU);
    uop.op = form->last;
    uop.reads.general |= form->in_series ? scratch : 0;
    put(lowering, uop);
}

static void lower_data64(struct lowering *lowering, struct bf_uop uop)
{
    enum bf_op pair = bf_op_loads(uop.op) ? BF_OP_LOAD_PAIR32 : BF_OP_STORE_PAIR32;
    switch (uop.op) {
    case BF_OP_LOAD:
    case BF_OP_LOAD_INDEXED:
    case BF_OP_STORE:
        if (__builtin_popcountll(uop.reads.general) > 1)
            put_ahead(lowering, &uop, BF_OP_INT_ALU_SHIFT_SMALL, scratch);
        put_parts(lowering, uop, pair, 1);
        break;
    case BF_OP_LOAD_PAIR:
    case BF_OP_STORE_PAIR:
        put_parts(lowering, uop, pair, 2);
        break;
    case BF_OP_DIV64:
        bf_append_routine(lowering->out, &uop, divide64);
        break;
    case BF_OP_FP_CONVERT_FROM_GPR:
    case BF_OP_FP_CONVERT_TO_GPR:
        bf_append_routine(lowering->out, &uop, convert64);
        break;
    default:
        if (pair_forms[uop.op].others)
            lower_pair_arithmetic(lowering, uop);
        else
            put(lowering, uop);
    }
}

/* The operation for one lane of a vector, or BF_OP_NOP if scalar code has no need of it. */
static enum bf_op lane_op(enum bf_op op, bool doubles)
{
    switch (op) {
    case BF_OP_SIMD64_LOAD:
    case BF_OP_SIMD128_LOAD:
        return BF_OP_SIMD64_LOAD;
    case BF_OP_SIMD64_STORE:
    case BF_OP_SIMD128_STORE:
        return BF_OP_SIMD64_STORE;
    case BF_OP_SIMD128_FP_ADD:
        return doubles ? BF_OP_FP_ADD_D : BF_OP_FP_ADD_S;
    case BF_OP_SIMD128_FP_MUL:
        return doubles ? BF_OP_FP_MUL_D : BF_OP_FP_MUL_S;
    case BF_OP_SIMD128_FMA:
        return doubles ? BF_OP_FP_MLA_D : BF_OP_FP_MLA_S;
    case BF_OP_SIMD128_FP_DIV_S:
        return BF_OP_FP_DIV_S;
    case BF_OP_SIMD128_FP_DIV_D:
        return BF_OP_FP_DIV_D;
    case BF_OP_SIMD128_INT_MUL:
    case BF_OP_SIMD_INT_MUL_LONG:
        return BF_OP_MUL32;
    case BF_OP_SIMD128_SHIFT:
        return BF_OP_INT_SHIFT_IMM;
    case BF_OP_SIMD128_LOGIC:
    case BF_OP_SIMD128_INT_ALU:
    case BF_OP_SIMD128_REDUCE:
        return BF_OP_INT_ALU;
    default:
        return BF_OP_NOP;
    }
}

static void lower_lanes(struct lowering *lowering, struct bf_uop uop)
{
    enum bf_op op = lane_op(uop.op, uop.lanes == 2);
    if (op == BF_OP_NOP)
        uop.flags &= ~BF_UOP_FIRST;
    put_parts(lowering, uop, op, op == BF_OP_NOP ? 1 : uop.lanes);
}

/* VFP converts and compares only within its own registers. */
static void put_through_vfp(struct lowering *lowering, struct bf_uop uop, enum bf_op first, enum bf_op second)
{
    struct bf_uop ahead = uop;
    ahead.op = first;
    ahead.writes = uop.reads = (struct bf_registers){.vector = scratch};
    uop.op = second;
    put(lowering, ahead);
    put(lowering, uop);
}

static void lower_narrow(struct lowering *lowering, struct bf_uop uop)
{
    switch (uop.op) {
    case BF_OP_DIV32:
    case BF_OP_DIV64:
        bf_append_routine(lowering->out, &uop, divide32);
        break;
    case BF_OP_FP_CONVERT_FROM_GPR:
        put_through_vfp(lowering, uop, BF_OP_MOVE_GPR_TO_FP, BF_OP_FP_CONVERT);
        break;
    case BF_OP_FP_CONVERT_TO_GPR:
        put_through_vfp(lowering, uop, BF_OP_FP_CONVERT, BF_OP_MOVE_FP_TO_GPR);
        break;
    case BF_OP_FP_COMPARE:
        put_through_vfp(lowering, uop, BF_OP_FP_COMPARE, BF_OP_MOVE_FP_TO_GPR);
        break;
    case BF_OP_FP_FMA_S:
    case BF_OP_FP_FMA_D:
        put_parts(lowering, uop, uop.op == BF_OP_FP_FMA_S ? BF_OP_FP_MLA_S : BF_OP_FP_MLA_D, 1);
        break;
    case BF_OP_ATOMIC:
        put_extra(lowering, &uop, BF_OP_BARRIER);
        put(lowering, uop);
        put_extra(lowering, &uop, BF_OP_BARRIER);
        break;
    default:
        if (uop.bytes && (uop.hints & BF_HINT_WIDE) && !(uop.reads.general & lowering->roles.stack))
            uop.hints |= BF_HINT_NARROWED;
        put_parts(lowering, uop, narrow_ops[uop.op] ? narrow_ops[uop.op] : uop.op, 1);
    }
}

/* What Thumb-2 needs ahead of an instruction that arm64 has whole. */
static void prepare(struct lowering *lowering, struct bf_uop *uop)
{
    uint64_t values = uop->reads.general & ~flag_registers;
    bool vector_access = uop->op == BF_OP_SIMD64_LOAD || uop->op == BF_OP_SIMD128_LOAD ||
                         uop->op == BF_OP_SIMD64_STORE || uop->op == BF_OP_SIMD128_STORE;
    if (vector_access && __builtin_popcountll(values) > 1)
        put_ahead(lowering, uop, BF_OP_INT_ALU_SHIFT_SMALL, scratch);
    if (uop->branch == BF_BRANCH_CONDITIONAL && values && !(uop->hints & BF_HINT_NEAR))
        put_ahead(lowering, uop, BF_OP_INT_ALU_IMM, 1ULL << BF_REG_FLAGS);
    if (uop->op == BF_OP_COND_SELECT) {
        put_extra(lowering, uop, BF_OP_NOP);
        if (!values)
            put_extra(lowering, uop, BF_OP_INT_MOVE);
    }
}

/* One push or pop takes any number of registers, and a pop can return. */
static void merge_saves(struct lowering *lowering, struct bf_uop *uop)
{
    bool saves = uop->hints & BF_HINT_SAVE;
    if (lowering->in_save && (saves || uop->branch == BF_BRANCH_RETURN))
        uop->flags &= ~BF_UOP_FIRST;
    if (uop->op != BF_OP_NOP)
        lowering->in_save = saves;
}

static void pay_spills(struct lowering *lowering, const struct bf_uop *uop, double *owed, enum bf_op op)
{
    for (int left = (int)*owed; left > 0; left--) {
        put_extra(lowering, uop, op);
        *owed -= 1;
    }
}

/* `crowding` is the share of the live values for which there is no register. */
static void owe_spills(struct lowering *lowering, const struct bf_uop *uop, double crowding)
{
    if (uop->op == BF_OP_NOP || (uop->hints & BF_HINT_SAVE))
        return;
    uint64_t reads = (uop->reads.general | uop->late_reads.general) & ~flag_registers;
    uint64_t writes = uop->writes.general & ~flag_registers;
    double words = uop->hints & BF_HINT_DATA64 ? 2 : 1;
    /* An allocator spills the values that are used least. */
    double chance = words * crowding / 2;
    lowering->reloads_owed +=
        __builtin_popcountll(reads & lowering->roles.spilled) + chance * __builtin_popcountll(reads);
    lowering->stores_owed +=
        __builtin_popcountll(writes & lowering->roles.spilled) + chance * __builtin_popcountll(writes);
}

/* For each micro-op, how many words are live before it, as far as the block shows. */
static uint8_t *count_live_words(const struct bf_uop *uops, unsigned count)
{
    uint8_t *words = g_new(uint8_t, count);
    uint64_t live = 0, pairs = 0;
    for (unsigned i = count; i-- > 0;) {
        uint64_t reads = (uops[i].reads.general | uops[i].late_reads.general) & ~flag_registers;
        uint64_t values = bf_op_loads(uops[i].op) || bf_op_stores(uops[i].op) ? uops[i].late_reads.general : reads;
        live = (live & ~uops[i].writes.general) | reads;
        pairs = (pairs & ~uops[i].writes.general) | (uops[i].hints & BF_HINT_DATA64 ? values : 0);
        words[i] = __builtin_popcountll(live) + __builtin_popcountll(pairs);
    }
    return words;
}

static bool uses_neon(enum bf_op op)
{
    return op >= BF_OP_SIMD64_LOGIC && op < BF_OP_AES_ROUND;
}

void bf_lower_to_armhf(GArray *uops, unsigned first, struct bf_register_roles roles)
{
    unsigned count = uops->len - first;
    if (!count)
        return;
    g_autofree struct bf_uop *block = g_memdup2(&g_array_index(uops, struct bf_uop, first), count * sizeof *block);
    g_array_set_size(uops, first);
    bf_find_data64(block, count);
    g_autofree uint8_t *live_words = count_live_words(block, count);

    struct lowering lowering = {.out = uops, .roles = roles};
    for (unsigned i = 0; i < count; i++) {
        struct bf_uop uop = block[i];
        owe_spills(&lowering, &uop, live_words[i] > CORE_REGISTERS ? 1 - (double)CORE_REGISTERS / live_words[i] : 0);
        pay_spills(&lowering, &uop, &lowering.reloads_owed, BF_OP_LOAD);
        merge_saves(&lowering, &uop);
        prepare(&lowering, &uop);
        /* NEON is optional on armhf, and only some programs look for it. */
        if (!uop.lanes && uses_neon(uop.op))
            uop.flags |= BF_UOP_UNLIKE;
        if (uop.lanes)
            lower_lanes(&lowering, uop);
        else if (uop.hints & BF_HINT_DATA64)
            lower_data64(&lowering, uop);
        else
            lower_narrow(&lowering, uop);
        if (uop.op != BF_OP_BRANCH)
            pay_spills(&lowering, &uop, &lowering.stores_owed, BF_OP_STORE);
    }
}
