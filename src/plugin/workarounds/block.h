/* block.h: the true extent and encoding of a block that QEMU has translated. */
#pragma once

#include "arch/decode.h"
#include "plugin/workarounds/qemu_api.h"

/* Sets `code`, and returns how many of the listed instructions will run: 0 for a block that has no code. */
size_t bf_qemu_block_code(const struct qemu_block *block, enum bf_isa isa, struct bf_code *code);
