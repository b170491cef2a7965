/* x86-64 code uses the x87 for long double, which is 128 bits in software on arm64, and a double on armhf. */
#include "arch/x86_64/lifter.h"

#include <fnmatch.h>

/* The first row that matches the mnemonic counts. The routines' lengths are guesses. */
static const struct x87_form {
    const char *pattern;
    enum bf_op armhf_op; /* BF_OP_NOP for a move, or for a routine there too */
    struct bf_routine routine;
} forms[] = {
    {"f?(i)@(add|sub)*", BF_OP_FP_ADD_D, {70, 12, 1}},
    {"f?(i)mul*", BF_OP_FP_MUL_D, {110, 12, 0}},
    {"f?(i)div*", BF_OP_FP_DIV_D, {150, 16, 1}},
    {"fsqrt", BF_OP_FP_SQRT_D, {250, 24, 1}},
    {"f@(?([iu])com*|tst|xam)", BF_OP_FP_COMPARE, {30, 6, 0}},
    {"f@(ild|ist*|rndint)", BF_OP_FP_CONVERT, {30, 5, 0}},
    {"f@(sin*|cos|p?(a)tan|yl2x*|2xm1|prem*|scale|xtract)", BF_OP_NOP, {250, 24, 1}},
    {"*", BF_OP_NOP, {0, 0, 0}},
};

bool bf_lift_x87(struct bf_lifter *lifter)
{
    if (lifter->info->meta.category != ZYDIS_CATEGORY_X87_ALU && lifter->info->meta.category != ZYDIS_CATEGORY_FCMOV)
        return false;
    const struct x87_form *form = forms;
    while (fnmatch(form->pattern, ZydisMnemonicGetString(lifter->info->mnemonic), FNM_EXTMATCH))
        form++;
    lifter->flags |= BF_UOP_UNLIKE;

    /* The depth of the stack at the start of a block is unknown, so all of it is one register: that of mm0. */
    struct bf_registers stack = bf_vector(0), reads = stack;
    const ZydisDecodedOperand *memory = bf_lift_memory_operand(lifter);
    bool computes = form->routine.instructions;
    if (memory && (memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ)) {
        bf_lift_access(lifter, BF_OP_SIMD128_LOAD, memory, computes ? bf_vector(BF_X86_VALUE) : stack);
        reads = BF_JOIN(reads, bf_vector(BF_X86_VALUE));
    }
    if (computes) {
        struct bf_registers writes = form->armhf_op == BF_OP_FP_COMPARE ? BF_FLAGS : stack;
        bool native = lifter->armhf && form->armhf_op != BF_OP_NOP;
        struct bf_node *node = bf_lift(lifter, native ? form->armhf_op : BF_OP_INT_ALU, writes, reads);
        if (!native)
            node->routine = form->routine;
    }
    if (memory && (memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        bf_lift_access(lifter, BF_OP_SIMD128_STORE, memory, stack);
    return true;
}
