#include "arch/decode.h"

static const struct bf_decoder *decoder_of(enum bf_isa isa)
{
    static const struct bf_decoder *const decoders[BF_ISA_COUNT] = {
        [BF_ISA_X86_64] = &bf_x86_64_decoder, [BF_ISA_AARCH64] = &bf_aarch64_decoder, [BF_ISA_ARM] = &bf_arm_decoder};
    g_assert(decoders[isa]);
    return decoders[isa];
}

struct bf_code_summary bf_code_summarize(const struct bf_code *code)
{
    const struct bf_decoder *decoder = decoder_of(code->isa);
    if (decoder->summarize)
        return decoder->summarize(code);
    g_autoptr(GArray) uops = g_array_sized_new(FALSE, FALSE, sizeof(struct bf_uop), 16);
    return decoder->decode(code, uops);
}

void bf_code_to_uops(const struct bf_code *code, enum bf_isa target, unsigned features, GArray *uops)
{
    const struct bf_decoder *decoder = decoder_of(code->isa);
    const struct bf_target_isa *description = target == BF_ISA_ARM ? &bf_arm_target : &bf_aarch64_target;
    if (code->isa == target) {
        decoder->decode(code, uops);
        return;
    }
    g_autoptr(GArray) neutral = g_array_new(FALSE, FALSE, sizeof(struct bf_uop));
    decoder->lift(code, description, features, neutral);
    description->lower(neutral, decoder->roles, features, uops);
}
