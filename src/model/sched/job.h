/* job.h: a program's prices, and a stretch of it that is under way. */
#pragma once

#include "model/io/demand.h"
#include "model/memory/contention.h"

/* What a log's work and waits take on a machine. Each array has an entry for each stretch of each thread, in order. */
struct bf_prices {
    const struct bf_effort *alone; /* on the fastest cluster */
    /* Among that cluster's crowd. It is asked for once, when a thread first finds itself there. */
    const struct bf_effort *(*crowded)(void *context, unsigned cluster);
    void *context;
    double instruction_seconds; /* the mean of the run */
    double wakeup_seconds, transfer_seconds;
    bool has_io; /* else storage and the network take no time */
    struct bf_io_prices io;
    const struct bf_io_demand *io_demands; /* in place of what the stretches ask; may be NULL */
};

/* A program, as far as the sharing of a machine goes. Its instances run in step. */
struct bf_tenant {
    const struct bf_prices *prices;
    unsigned instances;
    double slowness;                                  /* its work takes this many times what its prices say */
    const struct bf_effort *crowded[BF_MAX_CLUSTERS]; /* sharing's own; start as NULL */
};

/* A stretch that is under way. */
struct bf_job {
    struct bf_tenant *tenant;
    size_t stretch;
    uint64_t cpus; /* from bf_sharing_cpus */
    unsigned priority;
    uint64_t arrival; /* the lower, the longer its thread has been at work */
    uint32_t lock;
    double locked_share;
    double wait_seconds;  /* that lie among its work */
    double least_seconds; /* that all of it would take, at the pace that a clock allows it */
    struct bf_io_demand io;
    bool uses_devices; /* `io` is not all 0 */

    /* Sharing sets these. `work_seconds` must start as a guess. */
    double work_seconds;   /* on the cores that it has */
    double rate;           /* how much of it is done in a second */
    bool starved;          /* of a core */
    double device_seconds; /* that it waits for storage and the port */
    enum bf_device device; /* the one that it waits for the most */

    /* Sharing's own. */
    double demand, lock_delay, cores[BF_MAX_CLUSTERS];
};

/* How long all of the job takes if it never queues. Never 0. */
static inline double bf_job_seconds(const struct bf_job *job)
{
    const double instant = 1e-30;
    double seconds = job->work_seconds + job->wait_seconds + job->device_seconds + instant;
    return seconds > job->least_seconds ? seconds : job->least_seconds;
}

/* Its work, on one of the fastest cores of an idle machine. */
static inline double bf_job_lone_seconds(const struct bf_job *job)
{
    return job->tenant->prices->alone[job->stretch].seconds * job->tenant->slowness;
}
