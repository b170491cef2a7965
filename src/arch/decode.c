#include "arch/decode.h"

#include "arch/arm.h"
#include "arch/rebuild.h"
#include "arch/x86_64/x86.h"

static enum bf_mix class_of(enum bf_op op)
{
    if (op == BF_OP_BRANCH)
        return BF_MIX_BRANCH;
    if (bf_op_stores(op))
        return BF_MIX_STORE;
    if (bf_op_loads(op))
        return BF_MIX_LOAD;
    if (op >= BF_OP_AES_ROUND)
        return BF_MIX_CRYPTO;
    if (op >= BF_OP_SIMD64_LOGIC)
        return BF_MIX_SIMD;
    return bf_op_is_vector(op) ? BF_MIX_FLOAT : BF_MIX_INTEGER;
}

/* Counts the instruction whose micro-ops start at `first`. */
static void count_instruction(struct bf_code_summary *summary, const struct bf_arm_decoder *decoder, unsigned first)
{
    static const uint8_t rank[BF_MIX_COUNT] = {
        [BF_MIX_FLOAT] = 1, [BF_MIX_SIMD] = 2,  [BF_MIX_CRYPTO] = 3,
        [BF_MIX_LOAD] = 4,  [BF_MIX_STORE] = 4, [BF_MIX_BRANCH] = 5,
    };
    enum bf_mix chief = BF_MIX_INTEGER;
    for (unsigned i = first; i < decoder->out.uops->len; i++) {
        const struct bf_uop *uop = &g_array_index(decoder->out.uops, struct bf_uop, i);
        if (rank[class_of(uop->op)] > rank[chief])
            chief = class_of(uop->op);
        summary->branch = uop->branch;
    }
    unsigned classes = decoder->mix ? decoder->mix : 1U << chief;
    for (unsigned mix = 0; mix < BF_MIX_COUNT; mix++)
        summary->mix[mix] += bit(classes, mix);
    summary->features |= decoder->features;
    summary->instructions++;
}

static uint32_t halfword(const uint8_t *bytes)
{
    return bytes[0] | bytes[1] << 8;
}

/* Decodes the instruction at `*offset` and steps past it. One that is cut short is unknown. */
static bool decode_next(struct bf_arm_decoder *decoder, const struct bf_code *code, size_t *offset)
{
    const uint8_t *bytes = code->bytes + *offset;
    size_t left = code->size - *offset;
    bool thumb = code->isa == BF_ISA_ARM && code->thumb;
    size_t length = thumb && left >= 2 && halfword(bytes) < 0xe800 ? 2 : 4;
    *offset += length;
    if (left < length)
        return false;
    if (thumb)
        return bf_thumb_decode(decoder, length == 2 ? halfword(bytes) : halfword(bytes) << 16 | halfword(bytes + 2));
    uint32_t word = halfword(bytes) | halfword(bytes + 2) << 16;
    return code->isa == BF_ISA_ARM ? bf_a32_decode(decoder, word) : bf_a64_decode(decoder, word);
}

static struct bf_code_summary decode_arm(const struct bf_code *code, GArray *uops)
{
    struct bf_code_summary summary = {0};
    struct bf_arm_decoder decoder = {0};
    for (size_t offset = 0; offset < code->size;) {
        const struct bf_arm_decoder fresh = {
            .out = {.uops = uops, .starts = true, .instruction = summary.instructions},
            .constant_before = decoder.constant,
            .it_state = decoder.it_state,
        };
        unsigned first = uops->len;
        decoder = fresh;
        if (!decode_next(&decoder, code, &offset)) {
            g_array_set_size(uops, first);
            decoder = (struct bf_arm_decoder){.out = fresh.out, .it_state = decoder.it_state};
            bf_emit(&decoder.out, BF_OP_INT_ALU, BF_NO_REGISTERS, BF_NO_REGISTERS)->flags |= BF_UOP_UNKNOWN;
            summary.unknown++;
        }
        count_instruction(&summary, &decoder, first);
    }
    return summary;
}

struct bf_code_summary bf_code_summarize(const struct bf_code *code)
{
    if (code->isa == BF_ISA_X86_64)
        return bf_x86_summarize(code);
    g_autoptr(GArray) uops = g_array_sized_new(FALSE, FALSE, sizeof(struct bf_uop), 16);
    return decode_arm(code, uops);
}

void bf_code_to_uops(const struct bf_code *code, enum bf_isa target, unsigned features, GArray *uops)
{
    if (code->isa == BF_ISA_X86_64) {
        bf_x86_to_uops(code, target, features, uops);
    } else if (code->isa == target) {
        decode_arm(code, uops);
    } else {
        g_autoptr(GArray) recorded = g_array_new(FALSE, FALSE, sizeof(struct bf_uop));
        decode_arm(code, recorded);
        bf_rebuild((struct bf_uop *)recorded->data, recorded->len, target, features, uops);
    }
}
