/* demand.h: the time that a program's files and traffic take on a target's devices. */
#pragma once

#include "model/io/devices.h"
#include "profile/profile.h"

/* The devices, as one program finds them. */
struct bf_io_prices {
    struct bf_devices devices;
    double missed_share;   /* of the bytes that it reads, which the page cache does not have */
    double deferred_share; /* of those that it writes, which no sync waits for */
};

/* Seconds, for one instance. */
struct bf_io_demand {
    double blocked;                    /* during which the thread does nothing else */
    double prompt[BF_CHANNEL_COUNT];   /* those, and reads, which go on beside its work */
    double deferred[BF_CHANNEL_COUNT]; /* what it leaves in the kernel's buffers */
};

/* What a whole run asked of the devices, as one stretch. */
struct bf_stretch bf_io_totals(const struct bf_profile *profile);
/* The same for a run with no log, at one end of the range or in its middle. All of its traffic counts as sent. */
struct bf_stretch bf_io_native_totals(const struct bf_profile *profile, enum bf_grade grade);
/* Whether that asks anything of a device. */
bool bf_io_uses(const struct bf_stretch *totals, enum bf_device device);

/* With `instances` of the program on the target. */
struct bf_io_prices bf_io_prices_of(const struct bf_profile *profile, const struct bf_target *target,
                                    unsigned instances, enum bf_grade grade);
struct bf_io_demand bf_io_demand_of(const struct bf_io_prices *prices, const struct bf_stretch *stretch);
/* The distinct bytes that its reads range over. */
double bf_io_file_bytes(const struct bf_profile *profile);
/* The share of a program's reads that miss, if they range over `distinct_bytes`. */
double bf_io_missed_share(const struct bf_devices *devices, double distinct_bytes);
/* The written bytes that a stretch waits for. The rest of what its syncs flush was written out before. */
double bf_io_flushed_bytes(const struct bf_devices *devices, const struct bf_stretch *stretch);
/* In its syncs, and in the requests that bypass the page cache. */
double bf_io_blocked_seconds(const struct bf_devices *devices, const struct bf_stretch *stretch);

void bf_io_demand_add(struct bf_io_demand *sum, const struct bf_io_demand *more, double times);
/* The time that a channel works on a run's demand before the run is over. */
double bf_io_busy_seconds(const struct bf_io_prices *prices, const struct bf_io_demand *demand,
                          enum bf_io_channel channel);

static inline bool bf_io_is_any(const struct bf_io_demand *demand)
{
    double seconds = 0;
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++)
        seconds += demand->prompt[channel] + demand->deferred[channel];
    return seconds > 0;
}
