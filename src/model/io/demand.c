#include "model/io/demand.h"

/* A count that a damaged profile cannot make overflow. */
static uint64_t count_of(double figure)
{
    return figure > 0 ? (uint64_t)fmin(figure, 0x1p62) : 0;
}

/* The machine's traffic is the most that can be the program's. It is likely to be if a peer was seen. Loopback counts
 * both directions as one, so even the traffic of a load may take half as long. */
static double share_of_traffic(const struct bf_profile *profile, enum bf_grade grade)
{
    const double *figures = profile->figures;
    if (grade == BF_GRADE_GOOD)
        return profile->load && figures[BF_FIGURE_INSIDE_CONNECTIONS] == 0 ? 0.5 : 0;
    return grade == BF_GRADE_CHEAP || profile->load || figures[BF_FIGURE_OUTSIDE_CONNECTIONS] > 0;
}

struct bf_stretch bf_io_native_totals(const struct bf_profile *profile, enum bf_grade grade)
{
    const double *figures = profile->figures;
    const double traffic_bytes = figures[BF_FIGURE_TRAFFIC_BYTES] * share_of_traffic(profile, grade);
    return (struct bf_stretch){.stored_bytes = count_of(figures[BF_FIGURE_STORED_BYTES]),
                               .loaded_bytes = count_of(figures[BF_FIGURE_LOADED_BYTES]),
                               .sent_bytes = count_of(traffic_bytes),
                               .sent_packets = count_of(traffic_bytes / BF_FRAME_PAYLOAD_BYTES)};
}

struct bf_stretch bf_io_totals(const struct bf_profile *profile)
{
    const struct bf_trace *trace = profile->trace;
    if (!trace)
        return bf_io_native_totals(profile, BF_GRADE_TYPICAL);
    struct bf_stretch totals = {0};
    for (unsigned i = 0; i < trace->threads->len; i++) {
        const struct bf_thread *thread = &g_array_index(trace->threads, struct bf_thread, i);
#define ADD(member) totals.member = count_of((double)totals.member + (double)thread->member);
        BF_DEVICE_COUNTS(ADD)
#undef ADD
    }
    return totals;
}

bool bf_io_uses(const struct bf_stretch *totals, enum bf_device device)
{
    if (device == BF_DEVICE_STORAGE)
        return totals->syncs || totals->stored_bytes || totals->loaded_bytes || totals->direct_bytes;
    return totals->sent_bytes || totals->sent_packets || totals->received_bytes || totals->received_packets;
}

double bf_io_file_bytes(const struct bf_profile *profile)
{
    return profile->trace ? profile->trace->world.distinct_loaded_bytes : (double)bf_io_totals(profile).loaded_bytes;
}

double bf_io_missed_share(const struct bf_devices *devices, double distinct_bytes)
{
    return distinct_bytes > devices->cache_bytes ? 1 - devices->cache_bytes / distinct_bytes : 0;
}

double bf_io_flushed_bytes(const struct bf_devices *devices, const struct bf_stretch *stretch)
{
    return fmin((double)stretch->synced_bytes,
                ((double)stretch->syncs + (double)stretch->write_seeks) * devices->dirty_bytes);
}

double bf_io_blocked_seconds(const struct bf_devices *devices, const struct bf_stretch *stretch)
{
    return (double)stretch->syncs * devices->sync_seconds + (double)stretch->write_seeks * devices->write_seek_seconds +
           bf_io_flushed_bytes(devices, stretch) * devices->write_byte_seconds +
           (double)stretch->direct_reads * devices->read_seek_seconds +
           (double)stretch->direct_bytes * devices->read_byte_seconds;
}

static double all_flushed_bytes(const struct bf_devices *devices, const struct bf_trace *trace)
{
    double bytes = 0;
    for (unsigned i = 0; i < trace->threads->len; i++) {
        const struct bf_thread *thread = &g_array_index(trace->threads, struct bf_thread, i);
        for (unsigned own = 0; thread->synced_bytes && own < thread->stretches->len; own++)
            bytes += bf_io_flushed_bytes(devices, &g_array_index(thread->stretches, struct bf_stretch, own));
    }
    return bytes;
}

struct bf_io_prices bf_io_prices_of(const struct bf_profile *profile, const struct bf_target *target,
                                    unsigned instances, enum bf_grade grade)
{
    const struct bf_trace *trace = profile->trace;
    const double *figures = profile->figures;
    const double kept_bytes =
        bf_known_or(figures[BF_FIGURE_PEAK_MEMORY_BYTES], bf_known_or(figures[BF_FIGURE_PEAK_RSS_BYTES], 0));
    const struct bf_stretch totals = bf_io_totals(profile);
    struct bf_io_prices prices = {.devices =
                                      bf_devices_of(target, grade, instances * kept_bytes + target->neighbour_bytes)};

    /* A scan that outgrows the cache may evict each page before it comes round again. */
    prices.missed_share = bf_io_missed_share(&prices.devices, bf_io_file_bytes(profile) + target->neighbour_file_bytes);
    if (grade == BF_GRADE_CHEAP)
        prices.missed_share = ceil(prices.missed_share);

    const double flushed_bytes = trace ? all_flushed_bytes(&prices.devices, trace) : 0;
    prices.deferred_share = fmax(1 - flushed_bytes / fmax((double)totals.stored_bytes, 1), 0);
    /* Such a sync finds the room for dirty pages full, and pays for it. */
    if (flushed_bytes + 1 < (double)totals.synced_bytes)
        prices.devices.backlog_seconds[BF_CHANNEL_STORAGE] = 0;
    return prices;
}

struct bf_io_demand bf_io_demand_of(const struct bf_io_prices *prices, const struct bf_stretch *stretch)
{
    const struct bf_devices *devices = &prices->devices;
    struct bf_io_demand demand = {.blocked = bf_io_blocked_seconds(devices, stretch)};
    /* The kernel reads ahead, but not to where a program will seek. */
    demand.blocked += (double)stretch->read_seeks * prices->missed_share * devices->read_seek_seconds;
    demand.prompt[BF_CHANNEL_STORAGE] =
        demand.blocked + (double)stretch->loaded_bytes * prices->missed_share * devices->read_byte_seconds;
    demand.deferred[BF_CHANNEL_STORAGE] =
        (double)stretch->stored_bytes * prices->deferred_share * devices->write_byte_seconds;
    demand.deferred[BF_CHANNEL_SEND] =
        bf_wire_seconds(devices, (double)stretch->sent_bytes, (double)stretch->sent_packets);
    demand.deferred[devices->receives_on] +=
        bf_wire_seconds(devices, (double)stretch->received_bytes, (double)stretch->received_packets);
    return demand;
}

void bf_io_demand_add(struct bf_io_demand *sum, const struct bf_io_demand *more, double times)
{
    sum->blocked += times * more->blocked;
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++) {
        sum->prompt[channel] += times * more->prompt[channel];
        sum->deferred[channel] += times * more->deferred[channel];
    }
}

double bf_io_busy_seconds(const struct bf_io_prices *prices, const struct bf_io_demand *demand,
                          enum bf_io_channel channel)
{
    const struct bf_devices *devices = &prices->devices;
    const double left_seconds = devices->drains[channel] ? 0 : devices->backlog_seconds[channel];
    return demand->prompt[channel] + fmax(demand->deferred[channel] - left_seconds, 0);
}
