/* SVE, by class only: each instruction stands in as its 128-bit NEON kin. All predicates share one register. */
#include "arch/aarch64/a64.h"

#define PREDICATES BF_FP_FLAGS

static bool load_or_store(struct bf_arm_state *decoder, uint32_t word)
{
    bf_emit_access(&decoder->out, field(word, 31, 29) == 7 ? BF_OP_SIMD128_STORE : BF_OP_SIMD128_LOAD, 16, v(word, RD),
                   BF_JOIN(x_or_sp(word, RN), PREDICATES));
    return true;
}

static bool count_elements(struct bf_arm_state *decoder, uint32_t word)
{
    return bf_arm_simple(decoder, BF_OP_INT_ALU_IMM, x(word, RD), bf_only_if(bit(word, 20), x(word, RD)));
}

static bool add_length(struct bf_arm_state *decoder, uint32_t word)
{
    return bf_arm_simple(decoder, BF_OP_INT_ALU_IMM, x_or_sp(word, RD), bf_only_if(!bit(word, 23), x_or_sp(word, RM)));
}

static bool loop_predicate(struct bf_arm_state *decoder, uint32_t word)
{
    return bf_arm_simple(decoder, BF_OP_SIMD64_INT_ALU, BF_JOIN(PREDICATES, BF_FLAGS),
                         BF_JOIN(x(word, RN), x(word, RM)));
}

static bool constant(struct bf_arm_state *decoder, uint32_t word)
{
    return bf_arm_simple(decoder, BF_OP_SIMD128_LOGIC, v(word, RD), BF_NO_REGISTERS);
}

static bool predicate(struct bf_arm_state *decoder, uint32_t word)
{
    bool compares = !bit(word, 24);
    return bf_arm_simple(decoder, BF_OP_SIMD64_INT_ALU, BF_JOIN(PREDICATES, BF_FLAGS),
                         compares ? v(word, RN) : PREDICATES);
}

static bool multiply_add(struct bf_arm_state *decoder, uint32_t word)
{
    bf_emit_late(&decoder->out, bit(word, 29) ? BF_OP_SIMD128_FMA : BF_OP_SIMD128_INT_MUL, v(word, RD),
                 BF_JOIN(v(word, RN), v(word, RM)), v(word, RD));
    return true;
}

/* Most of these overwrite their first source. */
static bool arithmetic(struct bf_arm_state *decoder, uint32_t word)
{
    return bf_arm_simple(decoder, bit(word, 29) ? BF_OP_SIMD128_FP_ADD : BF_OP_SIMD128_INT_ALU, v(word, RD),
                         BF_JOIN(v(word, RD), v(word, RN)));
}

bool bf_a64_sve(struct bf_arm_state *decoder, uint32_t word)
{
    static const struct bf_arm_group groups[] = {
        {0x80000000, 0x80000000, load_or_store}, {0xff20e000, 0x0420e000, count_elements},
        {0xff20f800, 0x04205000, add_length},    {0xff20c000, 0x25200000, loop_predicate},
        {0xff38c000, 0x2538c000, constant},      {0xe0000000, 0x20000000, predicate},
        {0xff200000, 0x65200000, multiply_add},  {0xdf000000, 0x44000000, multiply_add},
        {0x00000000, 0x00000000, arithmetic},
    };
    decoder->features |= BF_FEATURE(SVE);
    return BF_ARM_DISPATCH(decoder, word, groups);
}
