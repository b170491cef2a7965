#include "plugin/thumb.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_WIDE_THUMB = 0xe800, UNCONDITIONAL = 0xf };

enum bf_state bf_state_proved(uint64_t address, const void *bytes, size_t size)
{
    if (size == 2 || address % 4 != 0)
        return BF_STATE_THUMB;
    return *(const uint16_t *)bytes < FIRST_WIDE_THUMB ? BF_STATE_ARM : BF_STATE_EITHER;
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
