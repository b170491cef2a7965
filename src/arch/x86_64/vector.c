/* SSE and AVX, scalar and packed. */
#include "arch/x86_64/lifter.h"
#include "arch/x86_64/vector_forms.h"

static unsigned lanes_of(const ZydisDecodedOperand *operand)
{
    return CLAMP(128 / MAX(operand->element_size, 1), 2, 16);
}

void bf_lift_survey_vectors(struct bf_lifter *lifter, const struct bf_x86_instruction *instruction)
{
    if (bf_x86_class(instruction) < BF_MIX_SIMD)
        return;
    const struct bf_vector_form *form = bf_vector_form_of(instruction->info.mnemonic);
    ZydisISAExt extension = instruction->info.meta.isa_ext;
    /* A build for any x86-64 stops at SSE2, so what lies beyond was chosen at run time. */
    bool baseline = extension == ZYDIS_ISA_EXT_SSE || extension == ZYDIS_ISA_EXT_SSE2;
    lifter->hand_vectors |= (form->traits & BF_VECTOR_BY_HAND) || !baseline;
    if (form->traits & BF_VECTOR_COMPUTES)
        lifter->lanes = MAX(lifter->lanes, lanes_of(&instruction->operands[0]));
}

/* How many scalar operations stand for this one on armhf, or 0 if it stays whole. */
static uint8_t scalar_lanes(const struct bf_lifter *lifter, enum bf_op op)
{
    bool access = op == BF_OP_SIMD128_LOAD || op == BF_OP_SIMD128_STORE;
    if (!access && (op < BF_OP_SIMD64_LOGIC || op >= BF_OP_AES_ROUND))
        return 0;
    bool floats = op >= BF_OP_SIMD64_FP_ADD;
    if (floats && lifter->operands[0].element_type == ZYDIS_ELEMENT_TYPE_FLOAT64)
        return 2;
    if (lifter->hand_vectors)
        return 0;
    return floats ? 4 : MAX(lifter->lanes, 1);
}

static unsigned halves_of(const struct bf_lifter *lifter)
{
    return lifter->info->avx.vector_length >= 256 && lifter->operands[0].size != 128 ? 2 : 1;
}

/* `data` has a register for each half. Both halves make one ldp or stp. */
static void lift_halves(struct bf_lifter *lifter, enum bf_op op, const ZydisDecodedOperand *memory,
                        const struct bf_registers data[2])
{
    bool general = data[0].general, loads = op == BF_OP_SIMD128_LOAD;
    struct bf_node *node = bf_lift_access(lifter, !general ? op : loads ? BF_OP_LOAD : BF_OP_STORE, memory, data[0]);
    node->uop.lanes = scalar_lanes(lifter, node->uop.op);
    if (memory->size <= 128) {
        if (loads && halves_of(lifter) == 2)
            bf_lift(lifter, BF_OP_NOP, data[1], data[0]);
        return;
    }
    node->role = BF_ROLE_NONE;
    struct bf_node upper = *node;
    upper.uop.flags &= ~BF_UOP_FIRST;
    *(loads ? &upper.uop.writes : &upper.uop.late_reads) = data[1];
    g_array_append_val(lifter->nodes, upper);
}

/* The last operand that is a register or in memory. */
static const ZydisDecodedOperand *last_source(const struct bf_lifter *lifter)
{
    const ZydisDecodedOperand *operand = &lifter->operands[MAX(lifter->info->operand_count_visible, 1) - 1];
    return operand > lifter->operands && operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? operand - 1 : operand;
}

static void lift_memory_move(struct bf_lifter *lifter, const ZydisDecodedOperand *memory)
{
    bool stores = memory == &lifter->operands[0];
    ZydisRegister other = (stores ? last_source(lifter) : &lifter->operands[0])->reg.value;
    struct bf_registers data[] = {bf_lift_register(other, 0), bf_lift_register(other, 1)};
    lift_halves(lifter, stores ? BF_OP_SIMD128_STORE : BF_OP_SIMD128_LOAD, memory, data);
}

static bool makes_constant(const struct bf_lifter *lifter, const struct bf_vector_form *form)
{
    const ZydisDecodedOperand *last = last_source(lifter);
    return (form->traits & BF_VECTOR_CLEARS) && last > lifter->operands && last->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           last[-1].reg.value == last->reg.value;
}

/* SSE has only packed logic for the absolute value, sign and choice of a scalar. */
static bool is_scalar_logic(const struct bf_lifter *lifter, const struct bf_vector_form *form)
{
    const char *name = ZydisMnemonicGetString(lifter->info->mnemonic);
    return form->ops[0] == BF_OP_SIMD128_LOGIC && !lifter->lanes && halves_of(lifter) == 1 &&
           (g_str_has_suffix(name, "ps") || g_str_has_suffix(name, "pd"));
}

/* A move's class depends on the kinds of register at its ends. */
static enum bf_op op_between(enum bf_op op, struct bf_registers writes, struct bf_registers reads)
{
    if (op != BF_OP_FP_MOVE && op != BF_OP_SIMD128_PERMUTE)
        return op;
    return writes.general ? BF_OP_MOVE_FP_TO_GPR : reads.general ? BF_OP_MOVE_GPR_TO_FP : op;
}

/* In vfmadd231 the destination is what is added; in 213 the last operand, and in 132 the middle one. */
static void delay_addend(const struct bf_lifter *lifter, struct bf_node *node, struct bf_registers loaded,
                         unsigned half)
{
    const char *name = ZydisMnemonicGetString(lifter->info->mnemonic);
    const ZydisDecodedOperand *addend = &lifter->operands[strstr(name, "231") ? 0 : strstr(name, "132") ? 1 : 2];
    node->uop.late_reads =
        addend->type == ZYDIS_OPERAND_TYPE_REGISTER ? bf_lift_register(addend->reg.value, half) : loaded;
    node->uop.reads = bf_without(node->uop.reads, node->uop.late_reads);
}

static void lift_half(struct bf_lifter *lifter, const struct bf_vector_form *form, struct bf_registers loaded,
                      unsigned half)
{
    const ZydisDecodedOperand *last = last_source(lifter);
    struct bf_registers reads = bf_lift_registers(lifter, ZYDIS_OPERAND_ACTION_MASK_READ, half);
    struct bf_registers writes = bf_lift_registers(lifter, ZYDIS_OPERAND_ACTION_MASK_WRITE, half);
    if (form->traits & BF_VECTOR_UNARY)
        reads = last->type == ZYDIS_OPERAND_TYPE_REGISTER ? bf_lift_register(last->reg.value, half) : BF_NO_REGISTERS;
    reads = BF_JOIN(reads, loaded);
    if (lifter->info->cpu_flags && lifter->info->cpu_flags->modified)
        writes = BF_JOIN(writes, BF_FLAGS);
    if ((form->traits & BF_VECTOR_CRYPTO) && !(lifter->features & BF_FEATURE(CRYPTO))) {
        bf_lift(lifter, BF_OP_INT_ALU, writes, reads)->routine = bf_software_crypto;
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(form->ops) && form->ops[i]; i++) {
        bool ends = i + 1 == G_N_ELEMENTS(form->ops) || !form->ops[i + 1];
        struct bf_registers result = ends ? writes : bf_vector(BF_X86_RESULT);
        struct bf_node *node = bf_lift(lifter, op_between(form->ops[i], result, reads), result, reads);
        enum bf_op op = node->uop.op;
        node->role = form->role;
        node->uop.lanes = scalar_lanes(lifter, op);
        if (op == BF_OP_FP_FMA_S || op == BF_OP_FP_FMA_D || op == BF_OP_SIMD128_FMA)
            delay_addend(lifter, node, loaded, half);
        reads = result;
    }
}

static void lift_operation(struct bf_lifter *lifter, const struct bf_vector_form *form,
                           const ZydisDecodedOperand *memory)
{
    struct bf_registers loaded[2] = {BF_NO_REGISTERS, BF_NO_REGISTERS};
    if (memory && (memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ)) {
        loaded[0] = form->ops[0] == BF_OP_FP_CONVERT_FROM_GPR ? bf_general(BF_X86_VALUE) : bf_vector(BF_X86_VALUE);
        loaded[1] = bf_vector(BF_X86_CONSTANT);
        lift_halves(lifter, BF_OP_SIMD128_LOAD, memory, loaded);
    }
    for (unsigned half = 0; half < halves_of(lifter); half++)
        lift_half(lifter, form, loaded[half], half);
    if (memory && (memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        bf_lift_access(lifter, BF_OP_SIMD128_STORE, memory, bf_vector(BF_X86_RESULT));
}

bool bf_lift_vector(struct bf_lifter *lifter, enum bf_mix kind)
{
    if (lifter->info->mnemonic == ZYDIS_MNEMONIC_VZEROUPPER)
        return true;
    if (kind < BF_MIX_FLOAT)
        return false;
    const struct bf_vector_form *form = bf_vector_form_of(lifter->info->mnemonic);
    const ZydisDecodedOperand *memory = bf_lift_memory_operand(lifter);
    if ((form->traits & BF_VECTOR_UNLIKE) || lifter->info->avx.vector_length >= 256)
        lifter->flags |= BF_UOP_UNLIKE;

    if (memory && (form->traits & BF_VECTOR_MOVE)) {
        lift_memory_move(lifter, memory);
    } else if (makes_constant(lifter, form)) {
        struct bf_registers both_halves = BF_JOIN(bf_lift_register(lifter->operands[0].reg.value, 0),
                                                  bf_lift_register(lifter->operands[0].reg.value, 1));
        bf_lift(lifter, BF_OP_FP_MOVE, both_halves, BF_NO_REGISTERS)->role = BF_ROLE_CONSTANT;
    } else if (is_scalar_logic(lifter, form)) {
        bf_lift(lifter, BF_OP_FP_MOVE, bf_lift_registers(lifter, ZYDIS_OPERAND_ACTION_MASK_WRITE, 0),
                bf_lift_registers(lifter, ZYDIS_OPERAND_ACTION_MASK_READ, 0));
    } else {
        lift_operation(lifter, form, memory);
    }
    return true;
}
