/* thumb.h: whether 32-bit ARM code is Thumb, which QEMU does not tell a plugin. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum bf_state { BF_STATE_EITHER, BF_STATE_ARM, BF_STATE_THUMB };

size_t bf_thumb_size(const void *bytes);
/* What one instruction proves by its size, place and first halfword. */
enum bf_state bf_state_proved(uint64_t address, const void *bytes, size_t size);
/* For a block that proves nothing: from its last four bytes, and QEMU's disassembly of them. */
enum bf_state bf_state_disassembled(uint64_t address, const void *bytes, const char *text);
