#include "plugin/thumb.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_WIDE_THUMB = 0xe800, UNCONDITIONAL = 0xf, PAGE_BYTES = 4096 };

size_t bf_thumb_size(const void *bytes)
{
    return *(const uint16_t *)bytes < FIRST_WIDE_THUMB ? 2 : 4;
}

enum bf_state bf_state_proved(uint64_t address, const void *bytes, size_t size)
{
    if (size == 2 || address % 4 != 0)
        return BF_STATE_THUMB;
    /* QEMU peeks at a page's last halfword, to see whether it starts an instruction that crosses over, and version 7.2
     * counts it as part of the one before. */
    bool may_have_peeked = (address + 4) % PAGE_BYTES == 0 && bf_thumb_size((const uint16_t *)bytes + 1) == 4;
    return bf_thumb_size(bytes) == 2 && !may_have_peeked ? BF_STATE_ARM : BF_STATE_EITHER;
}

/* A block ends with a jump, so it is ARM if the text is of the jump that the word would be in ARM. One that the end of
 * a page has cut short is taken for Thumb: such halfwords are the rule there, and the exception in ARM. */
static bool reads_as_arm(uint32_t address, uint32_t word, const char *text)
{
    if ((word >> 25 & 7) == 5) {
        uint32_t target = address + 8 + (uint32_t)((int32_t)(word << 8) >> 6);
        const char *number = strchr(text, '#');
        return number && (uint32_t)strtoull(number + 1, NULL, 0) / 4 == target / 4;
    }
    if ((word & 0x0fffffd0) == 0x012fff10)
        return g_str_has_prefix(text, "bx") || g_str_has_prefix(text, "blx");
    return word >> 28 != UNCONDITIONAL && !strstr(text, ".w") && (strstr(text, " pc,") || strstr(text, "pc}"));
}

enum bf_state bf_state_disassembled(uint64_t address, const void *bytes, const char *text)
{
    return reads_as_arm(address, *(const uint32_t *)bytes, text) ? BF_STATE_ARM : BF_STATE_THUMB;
}
