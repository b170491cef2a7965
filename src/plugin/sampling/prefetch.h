/* prefetch.h: the two patterns that hardware prefetchers follow. Each detector starts zeroed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BF_STREAMS = 16, BF_STRIDE_BITS = 10 };

struct bf_streams {
    struct bf_line_stream {
        uint64_t line;
        int8_t step;
        uint8_t length;
    } recent[BF_STREAMS]; /* the latest first */
};

struct bf_strides {
    struct bf_stride {
        uint32_t address;
        int32_t bytes;
        uint32_t repeats;
    } sites[1 << BF_STRIDE_BITS];
};

/* Learns from a line that would miss a small cache, as a prefetcher does. */
void bf_streams_train(struct bf_streams *streams, uint64_t line);
/* Whether the line is the latest of a run of three or more, a fixed step of 1 to 4 lines apart. */
bool bf_streams_include(const struct bf_streams *streams, uint64_t line);
/* Whether the instruction `site` has now moved by the same number of bytes three times running. */
bool bf_strides_train(struct bf_strides *strides, uint64_t site, uint64_t address);
