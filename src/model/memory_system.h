/* memory_system.h: a cluster's caches, TLB and DRAM as latencies and rates, fitted to its measurements. */
#pragma once

#include "boards/board.h"

enum bf_level { BF_LEVEL_L1, BF_LEVEL_L2, BF_LEVEL_L3, BF_LEVEL_DRAM, BF_LEVEL_COUNT };

/* A cache misses a line with probability 1 / (1 + (capacity / reuse distance)^BF_MISS_SHARPNESS). Set conflicts,
 * page colouring and random replacement all blur the step that a fully associative LRU cache would have. */
#define BF_MISS_SHARPNESS 4.0

/* The page tables of this many pages have left the caches, so a walk costs all of `far_walk_cycles` more. */
#define BF_FAR_WALK_PAGES 16384.0

/* In cycles of the clock that it was made for. */
struct bf_memory_system {
    double hertz;
    double capacity_bytes[BF_LEVEL_DRAM]; /* what one core can use; an absent level repeats the one above it */
    double extra_cycles[BF_LEVEL_COUNT];  /* latency beyond an L1 hit */
    double walk_cycles, far_walk_cycles;  /* after a miss in the last TLB */
    double read_cycles_per_byte, write_cycles_per_byte; /* one core streaming from and to DRAM */
};

struct bf_memory_system bf_memory_system_of(const struct bf_cluster *cluster, double mhz);
/* What is left of it for each of `threads` that run at once on the cluster. */
struct bf_memory_system bf_memory_system_shared(struct bf_memory_system alone, const struct bf_cluster *cluster,
                                                unsigned threads);
/* What all of a board's cores together can move to and from DRAM. */
double bf_board_bytes_per_second(const struct bf_board *board);
/* The mean TLB cost of an access, given how many other pages were touched since its own. */
double bf_tlb_cycles(const struct bf_memory_system *memory, const struct bf_core *core, double page_distance);
