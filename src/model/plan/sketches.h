/* sketches.h: the forms in which a program takes part in a play. Each adds to a cast. */
#pragma once

#include "model/plan/bursts.h"
#include "model/plan/cast.h"
#include "model/plan/role.h"

struct bf_performer {
    const struct bf_role *role;
    struct bf_outline outline;
    struct bf_bursts *bursts;      /* NULL until they are needed */
    double slowness[BF_END_COUNT]; /* that makes its work on the cores take what its estimate says */
};

struct bf_performer bf_performer_of(const struct bf_role *role);
void bf_performer_clear(struct bf_performer *performer);
/* With no log yet. */
struct bf_player bf_performer_player(const struct bf_performer *performer, enum bf_end end);

const struct bf_device_use *bf_performer_devices(const struct bf_performer *performer, enum bf_end end);
/* The share of a channel's time that all of its instances ask for: a job's while it runs, and any other's for good. */
double bf_performer_channel_load(const struct bf_performer *performer, enum bf_end end, enum bf_io_channel channel);
bool bf_performer_iteration_uses_storage(const struct bf_performer *performer, enum bf_end end);
/* How long its instances may keep storage from another program: each for its longest sync, and at the slow end while
 * the kernel writes out what they left in the page cache. */
double bf_performer_storage_hold_seconds(const struct bf_performer *performer, enum bf_end end);

/* Its whole run, phase by phase. This is one player. */
void bf_sketch_run(struct bf_cast *cast, struct bf_performer *performer, enum bf_end end, struct bf_player player);
/* Its worst iteration, without its idling. It waits for what it leaves in the buffers of the channels that are `full`,
 * a bit for each. This is one player, whose priority is returned. */
unsigned bf_sketch_iteration(struct bf_cast *cast, struct bf_performer *performer, enum bf_end end,
                             struct bf_player player, unsigned full);
/* A backdrop that lasts for `seconds`: a job in its busiest phase, and any other at its mean load. */
void bf_sketch_steady(struct bf_cast *cast, struct bf_performer *performer, enum bf_end end, double seconds);

/* How a burst meets an iteration. A thread of the iteration's own priority gets in first: with all of its work if that
 * is a real-time one, and else for a slice. */
struct bf_collision {
    int exponent; /* the burst is the most that is done within 2^exponent seconds */
    unsigned priority;
    double slice_seconds;
};
/* A backdrop that has all of that work at once. */
void bf_sketch_burst(struct bf_cast *cast, struct bf_performer *performer, enum bf_end end,
                     struct bf_collision collision);

/* How many of the fastest cores it would keep busy in its busiest phase. */
double bf_performer_peak_cores(const struct bf_performer *performer);
