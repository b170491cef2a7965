/* heap.h: threads by a key, least first. */
#pragma once

#include <stdint.h>

struct bf_heap_entry {
    double key;
    uint32_t thread;
};

/* Starts as zeros. Free `entries` with g_free. */
struct bf_heap {
    struct bf_heap_entry *entries;
    unsigned length, room;
    /* If not NULL, each thread's index in `entries` plus one, or 0. A thread is then in the heap at most once. */
    unsigned *places;
};

/* Adds the thread, or moves it if `places` has it. */
void bf_heap_put(struct bf_heap *heap, uint32_t thread, double key);
uint32_t bf_heap_pop(struct bf_heap *heap);
