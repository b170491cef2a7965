#include "arch/arm.h"

bool bf_arm_dispatch(struct bf_arm_decoder *decoder, uint32_t word, const struct bf_arm_group *groups, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (matches(word, groups[i].mask, groups[i].value))
            return groups[i].decode(decoder, word);
    return false;
}

bool bf_arm_simple(struct bf_arm_decoder *decoder, enum bf_op op, struct bf_registers writes, struct bf_registers reads)
{
    bf_emit(&decoder->out, op, writes, reads);
    return true;
}

bool bf_arm_nop(struct bf_arm_decoder *decoder, uint32_t word G_GNUC_UNUSED)
{
    return bf_arm_simple(decoder, BF_OP_NOP, BF_NO_REGISTERS, BF_NO_REGISTERS);
}

bool bf_arm_barrier(struct bf_arm_decoder *decoder, uint32_t word G_GNUC_UNUSED)
{
    return bf_arm_simple(decoder, BF_OP_BARRIER, BF_NO_REGISTERS, BF_NO_REGISTERS);
}

bool bf_arm_constant(struct bf_arm_decoder *decoder, struct bf_registers target, bool inserts)
{
    if (inserts && bf_overlap(target, decoder->constant_before))
        decoder->out.flags |= BF_UOP_CONSTANT;
    decoder->constant = target;
    return bf_arm_simple(decoder, BF_OP_INT_MOVE, target, bf_only_if(inserts, target));
}

enum bf_op bf_arm_shifted_op(bool logical, unsigned shift_type, unsigned amount)
{
    bool left = shift_type == 0;
    if (left && amount == 0)
        return BF_OP_INT_ALU;
    if (logical)
        return BF_OP_INT_LOGIC_SHIFT;
    return left && amount <= 4 ? BF_OP_INT_ALU_SHIFT_SMALL : BF_OP_INT_ALU_SHIFT;
}
