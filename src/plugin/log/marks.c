#include "plugin/log/marks.h"

#include <glib.h>

enum bf_mark bf_mark_at(const struct bf_code *block, size_t offset)
{
    if (offset + 4 > block->size)
        return BF_MARK_NONE;
    uint32_t number = bf_arch(block->isa)->mark_number(block->bytes + offset, block->size - offset, block->thumb);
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
