#include "model/sched/queues.h"

#include <glib.h>
#include <math.h>

enum { MOST_STEPS = 40 };
static const double tolerance = 1e-6;
/* A backlog that is this near to its room stays full, so that rounding does not make rates swing. */
static const double nearly = 1 - 1e-6;
/* Filling a buffer takes this share of the time that emptying it does, at least, since an instant has no rate. */
static const double least_filling_share = 1e-6;

struct bf_queues bf_queues_empty(void)
{
    struct bf_queues queues = {0};
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++)
        queues.room[channel] = INFINITY;
    return queues;
}

void bf_queues_admit(struct bf_queues *queues, const struct bf_io_prices *prices)
{
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++)
        queues->room[channel] = fmin(queues->room[channel], prices->devices.backlog_seconds[channel]);
}

static bool is_full(const struct bf_queues *queues, enum bf_io_channel channel)
{
    return queues->backlog[channel] >= nearly * queues->room[channel];
}

/* What cannot be left in a buffer. */
static double pressing_seconds(const struct bf_queues *queues, const struct bf_job *job, enum bf_io_channel channel)
{
    return job->io.prompt[channel] + (is_full(queues, channel) ? job->io.deferred[channel] : 0);
}

/* The channel's load if each job also queues for `x` times its own use, and how fast that falls with x. */
static double load_at(const struct bf_queues *queues, struct bf_job **jobs, unsigned count, enum bf_io_channel channel,
                      double x, double *slope)
{
    double sum = *slope = 0;
    for (unsigned i = 0; i < count; i++) {
        const struct bf_job *job = jobs[i];
        const double own = job->uses_devices ? pressing_seconds(queues, job, channel) : 0;
        if (!(own > 0))
            continue;
        const double seconds = job->work_seconds + job->wait_seconds + job->device_seconds + x * own;
        const double load = own / MAX(seconds, job->least_seconds);
        sum += job->tenant->instances * load;
        *slope += seconds >= job->least_seconds ? job->tenant->instances * load * load : 0;
    }
    return sum;
}

/* By Newton's method on the load's inverse, which is exact at once for equal jobs. A job that a clock holds back bends
 * that curve, so the steps are kept between the nearest trials on each side. */
static double queueing_factor(const struct bf_queues *queues, struct bf_job **jobs, unsigned count,
                              enum bf_io_channel channel)
{
    double x = 0, low = 0, high = 0, slope, load = load_at(queues, jobs, count, channel, 0, &slope);
    if (load <= 1)
        return 0;
    for (unsigned i = 0; i < count; i++)
        high += jobs[i]->tenant->instances;
    for (int step = 0; step < MOST_STEPS && fabs(load - 1) > tolerance; step++) {
        *(load > 1 ? &low : &high) = x;
        x += (load - 1) * load / slope;
        if (!(x > low && x <= high))
            x = (low + high) / 2;
        load = load_at(queues, jobs, count, channel, x, &slope);
    }
    return x;
}

void bf_queues_delay(const struct bf_queues *queues, struct bf_job **jobs, unsigned count)
{
    bool any = false;
    for (unsigned i = 0; i < count; i++) {
        struct bf_job *job = jobs[i];
        any |= job->uses_devices;
        job->device_seconds = job->io.blocked;
        job->device = BF_DEVICE_STORAGE;
        for (int channel = 0; job->uses_devices && channel < BF_CHANNEL_COUNT; channel++)
            job->device_seconds += least_filling_share * (job->io.prompt[channel] + job->io.deferred[channel]);
    }
    for (int channel = 0; any && channel < BF_CHANNEL_COUNT; channel++) {
        const double x = queueing_factor(queues, jobs, count, channel);
        for (unsigned i = 0; x > 0 && i < count; i++) {
            const double seconds = x * pressing_seconds(queues, jobs[i], channel);
            if (seconds > jobs[i]->device_seconds)
                jobs[i]->device = bf_device_of(channel);
            jobs[i]->device_seconds += seconds;
        }
    }
}

void bf_queues_add(struct bf_queues *queues, const struct bf_job *job, double rate)
{
    for (int channel = 0; job->uses_devices && channel < BF_CHANNEL_COUNT; channel++)
        queues->inflow[channel] +=
            rate * job->tenant->instances * (job->io.prompt[channel] + job->io.deferred[channel]);
}

double bf_queues_seconds_to_fill(const struct bf_queues *queues)
{
    double seconds = INFINITY;
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++)
        if (queues->inflow[channel] > 1 && !is_full(queues, channel))
            seconds = fmin(seconds, (queues->room[channel] - queues->backlog[channel]) / (queues->inflow[channel] - 1));
    return seconds;
}

void bf_queues_advance(struct bf_queues *queues, double seconds)
{
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++)
        queues->backlog[channel] = MAX(queues->backlog[channel] + seconds * (queues->inflow[channel] - 1), 0);
}

double bf_queues_tail_seconds(const struct bf_queues *queues, const struct bf_io_prices *prices,
                              const struct bf_io_demand *asked, enum bf_io_channel channel)
{
    if (!(asked->deferred[channel] > 0))
        return 0;
    return fmax(queues->backlog[channel] - (prices->devices.drains[channel] ? 0 : queues->room[channel]), 0);
}
