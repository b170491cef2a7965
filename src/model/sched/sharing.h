/* sharing.h: how fast each working thread goes, given the cores, locks, caches and DRAM that they share. */
#pragma once

#include "model/sched/job.h"

struct bf_sharing;
struct bf_queues;

/* Borrows both. */
struct bf_sharing *bf_sharing_new(const struct bf_topology *machine, const struct bf_queues *queues);
void bf_sharing_free(struct bf_sharing *sharing);
/* The CPUs of this machine that a stretch's mask stands for. */
uint64_t bf_sharing_cpus(const struct bf_sharing *sharing, uint64_t mask);
/* Sets the rate of each of one or more jobs. May reorder `jobs`. */
void bf_share(struct bf_sharing *sharing, struct bf_job **jobs, unsigned count);
