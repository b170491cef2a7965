/* marks.h: the marks of include/boardfit.h, as instructions and as paths. */
#pragma once

#include "arch/decode.h"

/* Programs are built with these numbers. */
enum bf_mark { BF_MARK_BEGIN, BF_MARK_END, BF_MARK_ITERATION_BEGIN, BF_MARK_ITERATION_END, BF_MARK_NONE };

/* Of the instruction that starts `offset` bytes into the block. */
enum bf_mark bf_mark_at(const struct bf_code *block, size_t offset);
/* A script marks by asking for access to such a path as /boardfit/begin. */
enum bf_mark bf_mark_of_path(const char *path);
