/* queues.h: storage and the network port, as resources that all threads of all programs share. */
#pragma once

#include "model/sched/job.h"

/* In seconds of each channel's work. */
struct bf_queues {
    double backlog[BF_CHANNEL_COUNT];
    double room[BF_CHANNEL_COUNT];   /* the backlog from which those who add to it must wait */
    double inflow[BF_CHANNEL_COUNT]; /* what the jobs under way ask for in a second */
};

struct bf_queues bf_queues_empty(void);
/* Makes them fit one more program. */
void bf_queues_admit(struct bf_queues *queues, const struct bf_io_prices *prices);

/* Sets how long each job waits for devices, so that together they ask no more than each channel can take. */
void bf_queues_delay(const struct bf_queues *queues, struct bf_job **jobs, unsigned count);
/* A job goes at this rate more; a negative one takes it out again. */
void bf_queues_add(struct bf_queues *queues, const struct bf_job *job, double rate);
/* How long until a backlog fills its room, or infinity. */
double bf_queues_seconds_to_fill(const struct bf_queues *queues);
void bf_queues_advance(struct bf_queues *queues, double seconds);

/* What a program that has asked for `asked` in all must wait for after its last instruction. */
double bf_queues_tail_seconds(const struct bf_queues *queues, const struct bf_io_prices *prices,
                              const struct bf_io_demand *asked, enum bf_io_channel channel);
