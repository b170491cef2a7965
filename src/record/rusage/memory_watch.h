/* memory_watch.h: how much of a native run's memory must stay in RAM, and how much address space it takes. */
#pragma once

#include "profile/profile.h"

/* Starts as all zeroes. */
struct bf_memory_watch {
    double resident_bytes, kept_bytes;   /* the largest sums over live processes: in all, and without files' pages */
    double mapped_bytes, reserved_bytes; /* the most in one process */
    gint64 next_maps_time;
};

/* `processes` is a set of process ids. */
void bf_memory_watch_poll(struct bf_memory_watch *watch, GHashTable *processes);
/* The profile must have its peak resident size. */
void bf_memory_watch_finish(const struct bf_memory_watch *watch, struct bf_profile *profile);
