/* random.h: the same inputs and checksums on every machine. */
#pragma once

#include <stdint.h>

/* Marsaglia's xorshift. `seed` must not be 0. */
static inline uint32_t next_random(uint32_t *seed)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 17;
    *seed ^= *seed << 5;
    return *seed;
}

/* Below 2^bits, and as likely to fall in one doubling as in the next, as words and keys do (Zipf's law). */
static inline uint32_t next_skewed(uint32_t *seed, unsigned bits)
{
    uint32_t random = next_random(seed);
    return (random >> (32 - bits)) >> ((random & 0xFF) * bits >> 8);
}

/* From -1 to 1. */
static inline float next_float(uint32_t *seed)
{
    return (float)(int32_t)(next_random(seed) >> 16) / 32768 - 1;
}

static inline uint32_t fold(uint32_t checksum, uint32_t value)
{
    return (checksum ^ value) * 16777619U;
}
