/* checksum.h: the SHA-256 of a profile's file, which is the one cell of its first table. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Does nothing to an image that is too short to be a profile. */
void bf_checksum_seal(uint8_t *image, size_t size);
bool bf_checksum_holds(const uint8_t *image, size_t size);
