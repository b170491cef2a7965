/* Thumb's 16-bit encodings, and IT blocks. */
#include "arch/arm/a32.h"

static const struct bf_arm_plain plain[] = {
    {0xff00, 0xb000, BF_OP_INT_ALU_IMM, STACK, STACK, 0, 0}, /* add sp, sub sp */
    {0xffc0, 0xba80, BF_OP_BARRIER, 0, 0, 0, 0},             /* hlt */
    {0xfff7, 0xb650, BF_OP_BARRIER, 0, 0, 0, 0},             /* setend */
    {0xff00, 0xbe00, BF_OP_BARRIER, 0, 0, 0, 0},             /* bkpt */
    {0xff00, 0xbf00, BF_OP_NOP, 0, 0, 0, 0},                 /* hints and it */
    {0xfe00, 0xde00, BF_OP_BARRIER, 0, 0, 0, 0},             /* udf, svc */
};

static bool in_it_block(const struct bf_arm_state *decoder)
{
    return nibble(decoder->it_state, 0) != 0;
}

static unsigned low_register(uint32_t word, unsigned at)
{
    return field(word, at + 2, at);
}

/* Most narrow instructions set the flags, but only outside an IT block. */
static struct bf_a32_arithmetic narrow(const struct bf_arm_state *decoder, enum a32_opcode opcode, unsigned rd,
                                       unsigned rn, unsigned rm)
{
    return (struct bf_a32_arithmetic){
        .opcode = opcode, .sets_flags = !in_it_block(decoder), .rd = rd, .rn = rn, .rm = rm};
}

static bool shift_immediate(struct bf_arm_state *decoder, uint32_t word)
{
    struct bf_a32_arithmetic instruction = narrow(decoder, MOV, low_register(word, 0), PC, low_register(word, 3));
    instruction.shift_type = field(word, 12, 11);
    instruction.shift_amount = field(word, 10, 6);
    return bf_a32_arithmetic(decoder, instruction);
}

static bool add_or_subtract(struct bf_arm_state *decoder, uint32_t word)
{
    return bf_a32_arithmetic(decoder, narrow(decoder, bit(word, 9) ? SUB : ADD, low_register(word, 0),
                                             low_register(word, 3), bit(word, 10) ? PC : low_register(word, 6)));
}

static bool with_immediate(struct bf_arm_state *decoder, uint32_t word)
{
    static const uint8_t opcodes[4] = {MOV, CMP, ADD, SUB};
    unsigned rd = low_register(word, 8);
    return bf_a32_arithmetic(decoder, narrow(decoder, opcodes[field(word, 12, 11)], rd, rd, PC));
}

static bool two_registers(struct bf_arm_state *decoder, uint32_t word)
{
    /* MOV stands for the shifts by a register. */
    static const uint8_t opcodes[16] = {AND, EOR, MOV, MOV, MOV, ADC, SBC, MOV, TST, RSB, CMP, CMN, ORR, 0, BIC, MVN};
    unsigned rd = low_register(word, 0), rm = low_register(word, 3);
    struct bf_a32_arithmetic instruction = narrow(decoder, opcodes[nibble(word, 6)], rd, rd, rm);
    if (nibble(word, 6) == 13)
        return bf_arm_simple(decoder, BF_OP_MUL32, BF_JOIN(r(rd), bf_only_if(instruction.sets_flags, BF_FLAGS)),
                             BF_JOIN(r(rd), r(rm)));
    if (instruction.opcode == RSB)
        instruction.rn = PC;
    if (instruction.opcode == MOV) {
        instruction.rm = rd;
        instruction.shift_register = r(rm);
    }
    return bf_a32_arithmetic(decoder, instruction);
}

static bool high_registers(struct bf_arm_state *decoder, uint32_t word)
{
    static const uint8_t opcodes[3] = {ADD, CMP, MOV};
    unsigned opcode = field(word, 9, 8), rd = bit(word, 7) << 3 | low_register(word, 0), rm = nibble(word, 3);
    if (opcode == 3)
        return bf_a32_branch_to(decoder, rm, bit(word, 7));
    if (opcodes[opcode] == MOV && rd == rm) /* the nop of older assemblers */
        return bf_arm_simple(decoder, BF_OP_NOP, BF_NO_REGISTERS, BF_NO_REGISTERS);
    return bf_a32_arithmetic(decoder,
                             (struct bf_a32_arithmetic){.opcode = opcodes[opcode], .rd = rd, .rn = rd, .rm = rm});
}

static bool access_low(struct bf_arm_state *decoder, uint32_t word, bool loads, unsigned bytes,
                       struct bf_registers offset)
{
    return bf_a32_access(decoder, (struct bf_a32_access){.loads = loads,
                                                         .bytes = bytes,
                                                         .rt = low_register(word, 0),
                                                         .rn = low_register(word, 3),
                                                         .offset = offset});
}

static bool register_offset(struct bf_arm_state *decoder, uint32_t word)
{
    static const uint8_t sizes[8] = {4, 2, 1, 1, 4, 2, 1, 2};
    unsigned opcode = field(word, 11, 9);
    return access_low(decoder, word, opcode >= 3, sizes[opcode], r(low_register(word, 6)));
}

static bool constant_offset(struct bf_arm_state *decoder, uint32_t word)
{
    static const uint8_t sizes[4] = {2, 0, 4, 1};
    return access_low(decoder, word, bit(word, 11), sizes[field(word, 13, 12)], BF_NO_REGISTERS);
}

static bool stack_or_literal(struct bf_arm_state *decoder, uint32_t word)
{
    return bf_a32_access(
        decoder, (struct bf_a32_access){
                     .loads = bit(word, 11), .bytes = 4, .rt = low_register(word, 8), .rn = bit(word, 15) ? SP : PC});
}

static bool form_address(struct bf_arm_state *decoder, uint32_t word)
{
    return bf_a32_arithmetic(decoder,
                             (struct bf_a32_arithmetic){
                                 .opcode = ADD, .rd = low_register(word, 8), .rn = bit(word, 11) ? SP : PC, .rm = PC});
}

static bool extend_or_reverse(struct bf_arm_state *decoder, uint32_t word)
{
    return bf_arm_simple(decoder, bit(word, 11) ? BF_OP_INT_SHIFT_IMM : BF_OP_INT_MOVE, r(low_register(word, 0)),
                         r(low_register(word, 3)));
}

static bool multiple(struct bf_arm_state *decoder, bool loads, unsigned rn, unsigned list)
{
    bool writes_back = !loads || !bit(list, rn);
    return bf_a32_multiple(decoder, (writes_back ? 1U << 21 : 0) | (loads ? 1U << 20 : 0) | rn << 16 | list);
}

static bool push_or_pop(struct bf_arm_state *decoder, uint32_t word)
{
    bool pops = bit(word, 11);
    return multiple(decoder, pops, SP, bit(word, 8) << (pops ? PC : LR) | field(word, 7, 0));
}

static bool load_or_store_multiple(struct bf_arm_state *decoder, uint32_t word)
{
    return multiple(decoder, bit(word, 11), low_register(word, 8), field(word, 7, 0));
}

static bool branch_on_zero(struct bf_arm_state *decoder, uint32_t word)
{
    bf_emit_branch(&decoder->out, BF_BRANCH_CONDITIONAL, BF_NO_REGISTERS, r(low_register(word, 0)));
    return true;
}

static bool branch_on_flags(struct bf_arm_state *decoder, uint32_t word G_GNUC_UNUSED)
{
    bf_emit_branch(&decoder->out, BF_BRANCH_CONDITIONAL, BF_NO_REGISTERS, BF_FLAGS);
    return true;
}

static bool branch(struct bf_arm_state *decoder, uint32_t word G_GNUC_UNUSED)
{
    return bf_a32_branch(decoder, false);
}

static bool decode_narrow(struct bf_arm_state *decoder, uint32_t word)
{
    static const struct bf_arm_group groups[] = {
        {0xf800, 0x1800, add_or_subtract},
        {0xe000, 0x0000, shift_immediate},
        {0xe000, 0x2000, with_immediate},
        {0xfc00, 0x4000, two_registers},
        {0xfc00, 0x4400, high_registers},
        {0xf800, 0x4800, stack_or_literal},
        {0xf000, 0x5000, register_offset},
        {0xe000, 0x6000, constant_offset},
        {0xf000, 0x8000, constant_offset},
        {0xf000, 0x9000, stack_or_literal},
        {0xf000, 0xa000, form_address},
        {0xf500, 0xb100, branch_on_zero},
        {0xf700, 0xb200, extend_or_reverse},
        {0xf600, 0xb400, push_or_pop},
        {0xf000, 0xc000, load_or_store_multiple},
        {0xf000, 0xd000, branch_on_flags},
        {0xf800, 0xe000, branch},
    };
    return BF_A32_PLAIN(decoder, word, plain) || BF_ARM_DISPATCH(decoder, word, groups);
}

bool bf_thumb_decode(struct bf_arm_state *decoder, uint32_t word)
{
    unsigned first = decoder->out.uops->len, state = decoder->it_state;
    bool known = word > 0xffff ? bf_thumb_wide(decoder, word) : decode_narrow(decoder, word);
    if (in_it_block(decoder)) {
        bf_a32_make_conditional(decoder, first, nibble(state, 4));
        decoder->it_state = (state & 0xe0) | (state << 1 & 0x1f);
    } else if (word >> 8 == 0xbf) {
        decoder->it_state = field(word, 7, 0);
    }
    return known;
}
