#include "arch/decode.h"

struct bf_code_summary bf_code_summarize(const struct bf_code *code)
{
    const struct bf_decoder *decoder = bf_arch(code->isa)->decoder;
    if (decoder->summarize)
        return decoder->summarize(code);
    g_autoptr(GArray) uops = g_array_sized_new(FALSE, FALSE, sizeof(struct bf_uop), 16);
    return decoder->decode(code, uops);
}

void bf_code_to_uops(const struct bf_code *code, enum bf_isa target, unsigned features, GArray *uops)
{
    const struct bf_decoder *decoder = bf_arch(code->isa)->decoder;
    const struct bf_target_isa *description = bf_arch(target)->target;
    g_assert(description);
    if (code->isa == target) {
        decoder->decode(code, uops);
        return;
    }
    g_autoptr(GArray) neutral = g_array_new(FALSE, FALSE, sizeof(struct bf_uop));
    decoder->lift(code, description, features, neutral);
    description->lower(neutral, decoder->roles, features, uops);
}
