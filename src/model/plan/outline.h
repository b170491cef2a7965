/* outline.h: a program's lone run in a few phases, so that playing it beside others costs the same for any log. */
#pragma once

#include "model/part.h"

/* Each phase has an equal part of the time in which the program is not idle. */
enum { BF_PHASES = 12, BF_MAX_CREWS = 64 };

/* What some threads of one instance do in some stretch of time. */
struct bf_shift {
    double seconds; /* of work, on one of the fastest cores */
    double threads; /* how many have work at once, on average */
};

/* The threads that have one priority and one mask. */
struct bf_crew {
    unsigned priority;
    uint64_t cpus;
    bool ends_iterations;
    double seconds; /* the sum of its shifts' */
    struct bf_shift shifts[BF_PHASES];
    struct bf_io_demand demands[BF_PHASES][BF_GRADE_COUNT];
};

/* What one instance asks of devices of one grade. */
struct bf_device_use {
    struct bf_io_demand run;
    struct bf_io_demand iteration; /* the one that waits longest for storage */
    double longest_sync_seconds;
};

struct bf_outline {
    const struct bf_part *part;
    GArray *crews; /* struct bf_crew, at least one */
    double busy_seconds, idle_seconds;
    double work_seconds, dram_bytes;
    double stalled_seconds[BF_PHASES]; /* in which it is not idle, yet wants neither a core nor a device */
    struct bf_device_use devices[BF_GRADE_COUNT];
    struct bf_effort crowded[BF_MAX_CLUSTERS]; /* see bf_outline_second; zeros until they are asked for */
};

/* Borrows the part. */
struct bf_outline bf_outline_of(const struct bf_part *part);
void bf_outline_clear(struct bf_outline *outline);

static inline struct bf_crew *bf_outline_crew(const struct bf_outline *outline, unsigned index)
{
    return &g_array_index(outline->crews, struct bf_crew, index);
}

/* The index of the stretch's crew. */
unsigned bf_outline_crew_of(const struct bf_outline *outline, const struct bf_stretch *stretch);
/* What a second of its usual work takes among the crowd of a cluster. */
struct bf_effort bf_outline_second(struct bf_outline *outline, unsigned cluster);
