/* The same prices as the model's, for one call at a time: each channel serves in order of arrival. */
#include "plugin/devices.h"

#include "model/io/demand.h"
#include "plugin/board/waits.h"

/* No call can run the clock out. */
static int64_t nanoseconds(double seconds)
{
    return (int64_t)fmin(seconds * 1e9, 1e15);
}

/* Returns when the caller may go on. */
static int64_t defer(struct bf_device_times *times, const struct bf_devices *devices, enum bf_io_channel channel,
                     double seconds, int64_t now)
{
    if (!(seconds > 0))
        return now;
    times->free_at[channel] = MAX(times->free_at[channel], now) + nanoseconds(seconds);
    return times->free_at[channel] - nanoseconds(devices->backlog_seconds[channel]);
}

/* Goes before the writes that wait, and so puts them off. Returns when it starts. */
static int64_t serve_first(struct bf_device_times *times, double seconds, int64_t now)
{
    const int64_t start = MAX(times->served_at, now);
    times->served_at = start + nanoseconds(seconds);
    times->free_at[BF_CHANNEL_STORAGE] = MAX(times->free_at[BF_CHANNEL_STORAGE], now) + nanoseconds(seconds);
    return start;
}

/* The model knows how far all of a run's reads range. Here the misses catch up with that as it grows. */
static double missed_bytes(struct bf_device_times *times, const struct bf_devices *devices,
                           const struct bf_device_request *request)
{
    times->loaded_bytes += (double)request->loaded_bytes;
    times->distinct_loaded_bytes += (double)request->distinct_loaded_bytes;
    const double all = times->loaded_bytes * bf_io_missed_share(devices, times->distinct_loaded_bytes);
    const double more = fmax(all - times->missed_bytes, 0);
    times->missed_bytes += more;
    return more;
}

static int64_t use_storage(struct bf_device_times *times, const struct bf_devices *devices,
                           const struct bf_device_request *request, int64_t now)
{
    struct bf_stretch asked = {0};
#define COPY(member) asked.member = request->member;
    BF_DEVICE_COUNTS(COPY)
#undef COPY
    const double missed = missed_bytes(times, devices, request);
    int64_t until =
        defer(times, devices, BF_CHANNEL_STORAGE, (double)asked.stored_bytes * devices->write_byte_seconds, now);
    /* The kernel reads ahead, so a read waits only for those before it. */
    if (missed > 0) {
        const int64_t start = serve_first(times, missed * devices->read_byte_seconds, now);
        until = MAX(until, start);
    }
    const double seeks = (double)asked.read_seeks * bf_io_missed_share(devices, times->distinct_loaded_bytes);
    const double blocked = bf_io_blocked_seconds(devices, &asked) + seeks * devices->read_seek_seconds;
    if (!(blocked > 0))
        return until;
    times->free_at[BF_CHANNEL_STORAGE] -=
        nanoseconds(bf_io_flushed_bytes(devices, &asked) * devices->write_byte_seconds);
    serve_first(times, blocked, MAX(until, now));
    return times->served_at;
}

void bf_devices_serve(struct bf_task *task, const struct bf_device_request *request)
{
    /* On the host's clock, its own devices take the time. */
    if (!bf_task_is_on_board(task) || bf_task_turns(task)->has_host_clock || bf_task_hub(task)->closed)
        return;
    struct bf_device_times *times = &bf_task_turns(task)->devices;
    const struct bf_devices *devices = &task->process->board.hardware->devices;
    const int64_t now = bf_task_settle(task), stored = use_storage(times, devices, request, now);
    const int64_t sent =
        defer(times, devices, BF_CHANNEL_SEND,
              bf_wire_seconds(devices, (double)request->sent_bytes, (double)request->sent_packets), now);
    const int64_t received =
        defer(times, devices, devices->receives_on,
              bf_wire_seconds(devices, (double)request->received_bytes, (double)request->received_packets), now);
    bf_task_await_device(task, MAX(stored, MAX(sent, received)));
}
