/* The top level of A64, its branches and its system instructions. */
#include "arch/aarch64/a64.h"

static const struct bf_arm_plain plain[] = {
    {0xfffff01f, 0xd503201f, BF_OP_NOP, 0, 0, 0, 0},     /* hints, with pointer authentication and bti */
    {0xfffff0ff, 0xd503305f, BF_OP_NOP, 0, 0, 0, 0},     /* clrex */
    {0xfffff01f, 0xd503301f, BF_OP_BARRIER, 0, 0, 0, 0}, /* dmb, dsb, isb */
    {0xffffff9f, 0xd500401f, BF_OP_INT_ALU, FLAGS, FLAGS, 0, BF_FEATURE(ARMV9)}, /* cfinv, axflag */
    {0xfff8f01f, 0xd500401f, BF_OP_BARRIER, 0, 0, 0, 0},                         /* msr of a constant */
    {0xfff80000, 0xd5080000, BF_OP_BARRIER, 0, XD, 0, 0},                        /* cache maintenance */
    {0xff00001c, 0xd4000000, BF_OP_BARRIER, 0, 0, 0, 0},                         /* svc, brk */
    {0xffff0000, 0x00000000, BF_OP_BARRIER, 0, 0, 0, 0},                         /* udf */
};

static bool branch_immediate(struct bf_arm_state *decoder, uint32_t word)
{
    bf_emit_branch(&decoder->out, BF_BRANCH_DIRECT, bf_only_if(bit(word, 31), bf_general(LINK_REGISTER)),
                   BF_NO_REGISTERS);
    return true;
}

static bool branch_on_flags(struct bf_arm_state *decoder, uint32_t word)
{
    bool always = field(word, 3, 0) >= 14;
    bf_emit_branch(&decoder->out, always ? BF_BRANCH_DIRECT : BF_BRANCH_CONDITIONAL, BF_NO_REGISTERS,
                   bf_only_if(!always, BF_FLAGS));
    return true;
}

static bool branch_on_register(struct bf_arm_state *decoder, uint32_t word)
{
    enum { THUMB_CBZ_REACH = 40 }; /* 126 bytes, in instructions */
    if (!bit(word, 25) && field(word, 23, 5) <= THUMB_CBZ_REACH)
        decoder->out.hints = BF_HINT_NEAR;
    bf_emit_branch(&decoder->out, BF_BRANCH_CONDITIONAL, BF_NO_REGISTERS, x(word, RD));
    return true;
}

static bool branch_to_register(struct bf_arm_state *decoder, uint32_t word)
{
    bool links = bit(word, 21), returns = bit(word, 22), authenticates = bit(word, 11);
    struct bf_registers reads = BF_JOIN(x(word, RN), bf_only_if(bit(word, 24), x_or_sp(word, RD)));
    if (authenticates)
        decoder->features |= BF_FEATURE(ARMV9);
    if (authenticates && returns)
        reads = BF_JOIN(bf_general(LINK_REGISTER), bf_general(STACK_POINTER));
    bf_emit_branch(&decoder->out, returns ? BF_BRANCH_RETURN : BF_BRANCH_INDIRECT,
                   bf_only_if(links, bf_general(LINK_REGISTER)), reads);
    return !(links && returns);
}

static bool zero_line(struct bf_arm_state *decoder, uint32_t word)
{
    bf_emit_access(&decoder->out, BF_OP_ZERO_LINE, 64, BF_NO_REGISTERS, x(word, RD));
    return true;
}

static bool system_register(struct bf_arm_state *decoder, uint32_t word)
{
    enum { NZCV = 0x5a10, FPCR = 0x5a20, FPSR = 0x5a21 };
    unsigned name = field(word, 19, 5);
    struct bf_registers flags = bf_only_if(name == NZCV, BF_FLAGS);
    decoder->mix = 1U << BF_MIX_INTEGER;
    if (bit(word, 21))
        return bf_arm_simple(decoder, name == FPCR || name == FPSR ? BF_OP_MOVE_FP_TO_GPR : BF_OP_INT_MOVE, x(word, RD),
                             flags);
    return bf_arm_simple(decoder, name == NZCV ? BF_OP_INT_MOVE : BF_OP_BARRIER, flags, x(word, RD));
}

bool bf_a64_decode(struct bf_arm_state *decoder, uint32_t word)
{
    static const struct bf_arm_group groups[] = {
        {0x1c000000, 0x10000000, bf_a64_integer},   {0x0e000000, 0x0a000000, bf_a64_integer},
        {0x0a000000, 0x08000000, bf_a64_memory},    {0x5e000000, 0x1e000000, bf_a64_float},
        {0x0e000000, 0x0e000000, bf_a64_simd},      {0x1e000000, 0x04000000, bf_a64_sve},
        {0x7c000000, 0x14000000, branch_immediate}, {0x7c000000, 0x34000000, branch_on_register},
        {0xff000000, 0x54000000, branch_on_flags},  {0xfe9ff000, 0xd61f0000, branch_to_register},
        {0xffffffe0, 0xd50b7420, zero_line},        {0xffd00000, 0xd5100000, system_register},
    };
    return BF_ARM_DISPATCH(decoder, word, groups) || BF_A64_PLAIN(decoder, word, plain);
}
