/* x86.h: the x86-64 side of decode.h. */
#pragma once

#include "isa/decode.h"

struct bf_code_summary bf_x86_summarize(const struct bf_code *code);
