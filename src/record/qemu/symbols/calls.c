#include "record/qemu/symbols/calls.h"

static int64_t signed_bits(uint32_t value, int bits)
{
    return (int64_t)(value & ((UINT64_C(1) << bits) - 1)) - ((int64_t)(value >> (bits - 1) & 1) << bits);
}

/* BL, or BLX to A32 code. `word` has the first halfword in its low bits, and `end` is the offset after it. */
static bool thumb_call(uint32_t word, uint64_t end, uint64_t *target)
{
    uint32_t first = word & 0xffff, second = word >> 16, sign = first >> 10 & 1;
    uint32_t top = sign << 2 | (~(second >> 13 ^ sign) & 1) << 1 | (~(second >> 11 ^ sign) & 1);
    uint64_t base = second & 0x1000 ? end : end & ~UINT64_C(3);
    *target = base + 2 * signed_bits(top << 21 | (first & 0x3ff) << 11 | (second & 0x7ff), 24);
    return first >> 11 == 0x1e && second >> 14 == 3;
}

/* BL, or BLX to Thumb code. */
static bool a32_call(uint32_t word, uint64_t end, uint64_t *target)
{
    bool exchanges = word >> 25 == 0x7d;
    *target = end + 4 + 4 * signed_bits(word, 24) + (exchanges ? word >> 23 & 2 : 0);
    return exchanges || (word >> 24 & 0xf) == 0xb;
}

bool bf_call_target(const struct bf_block *block, uint64_t *target)
{
    const struct bf_code *code = &block->code;
    uint32_t word;
    if (code->size < sizeof word)
        return false;
    memcpy(&word, code->bytes + code->size - sizeof word, sizeof word);
    uint64_t end = block->offset + code->size;
    if (code->isa == BF_ISA_ARM)
        return code->thumb ? thumb_call(word, end, target) : a32_call(word, end, target);
    if (code->isa == BF_ISA_AARCH64) {
        *target = end - 4 + 4 * signed_bits(word, 26);
        return word >> 26 == 0x25;
    }
    /* Other bytes can look like this CALL, but they seldom point at the start of a block. */
    *target = end + signed_bits(word, 32);
    return code->size > sizeof word && code->bytes[code->size - sizeof word - 1] == 0xe8;
}
