#include "plugin/timeline/marks.h"

#include <glib.h>
#include <string.h>

enum bf_mark bf_mark_at(const struct bf_code *block, size_t offset)
{
    const uint8_t *bytes = block->bytes + offset;
    size_t size = block->isa == BF_ISA_X86_64 ? 7 : 4;
    uint32_t word, number = BF_MARK_NONE;
    if (offset + size > block->size)
        return BF_MARK_NONE;
    memcpy(&word, bytes + size - sizeof word, sizeof word);
    if (block->isa == BF_ISA_X86_64 && memcmp(bytes, "\x0f\x1f\x80", 3) == 0)
        number = word - 0x74666200;
    else if (block->isa == BF_ISA_AARCH64 && word % 32 == 31)
        number = (word - 0xd297e01f) / 32;
    else if (block->isa == BF_ISA_ARM)
        number = block->thumb ? (word << 16 | word >> 16) - 0xf81ffbf0 : word - 0xf55ffbf0;
    return MIN(number, BF_MARK_NONE);
}

enum bf_mark bf_mark_of_path(const char *path)
{
    static const char *const paths[BF_MARK_NONE] = {"/boardfit/begin", "/boardfit/end", "/boardfit/iteration-begin",
                                                    "/boardfit/iteration-end"};
    enum bf_mark mark = BF_MARK_BEGIN;
    while (mark < BF_MARK_NONE && g_strcmp0(path, paths[mark]) != 0)
        mark++;
    return mark;
}
