/* loops.h: the loops that calibration times, besides the kinds of work. Their flags never follow the build type. */
#pragma once

#include "profile/host.h"

#include <stddef.h>
#include <stdint.h>

enum { BF_LOOP_READS = 1 << 15, BF_LOOP_LINE_BYTES = 64 };

/* A stretch of memory, and where the last loop over it stopped. */
struct bf_buffer {
    uint8_t *bytes;
    unsigned size_log2;
    uint32_t position, second_position;
};

typedef void bf_loop(struct bf_buffer *buffer);

/* Each runs independent operations of one kind, in registers. A multiply-add is two for each lane. */
extern const struct bf_peak_loop {
    bf_loop *run;
    double operations;
} bf_peak_loops[BF_PEAK_COUNT];

/* Each takes BF_LOOP_READS steps, and a step waits for the read of the one before. The first two need zeros in the
 * buffer, and read one or two random bytes in a step. */
void bf_loop_random(struct bf_buffer *buffer);
void bf_loop_random_dual(struct bf_buffer *buffer);
/* bf_loop_link joins all the buffer's lines in one scattered cycle, which bf_loop_chase follows. */
void bf_loop_link(struct bf_buffer *buffer);
void bf_loop_chase(struct bf_buffer *buffer);
/* Reads every line, so that the caches hold as much of the buffer as they can. */
void bf_loop_touch(const struct bf_buffer *buffer);
