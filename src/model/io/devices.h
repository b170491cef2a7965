/* devices.h: how fast a target's storage and network port are, and how much its kernel lets wait for them. */
#pragma once

#include "boards/board.h"

enum bf_device { BF_DEVICE_STORAGE, BF_DEVICE_NETWORK, BF_DEVICE_COUNT };
/* The names in JSON, which are also values of `bottleneck`. */
extern const char *const bf_device_names[BF_DEVICE_COUNT];

/* What an Ethernet frame holds of a TCP stream. */
enum { BF_FRAME_PAYLOAD_BYTES = 1448 };

/* Each does one thing at a time. */
enum bf_io_channel { BF_CHANNEL_STORAGE, BF_CHANNEL_SEND, BF_CHANNEL_RECEIVE, BF_CHANNEL_COUNT };

static inline enum bf_device bf_device_of(enum bf_io_channel channel)
{
    return channel == BF_CHANNEL_STORAGE ? BF_DEVICE_STORAGE : BF_DEVICE_NETWORK;
}

/* It has no pointers, so that a traced program's processes can share it. */
struct bf_devices {
    double sync_seconds, read_byte_seconds, write_byte_seconds;
    double read_seek_seconds, write_seek_seconds; /* for a request of its own, beyond its bytes */
    double cache_bytes;                           /* that the page cache can keep */
    double dirty_bytes;                           /* that may be written before a writer waits */
    double sent_byte_seconds, packet_seconds;
    enum bf_io_channel receives_on;
    /* How much work each channel may be left with, before a thread that adds to it waits. */
    double backlog_seconds[BF_CHANNEL_COUNT];
    bool drains[BF_CHANNEL_COUNT]; /* a run is not over until that work is done */
};

/* The cheap and the good grade are the two ends of a range, and take every guess at its worst and its best. Programs
 * keep `program_bytes` of RAM from the page cache. */
struct bf_devices bf_devices_of(const struct bf_target *target, enum bf_grade grade, double program_bytes);

/* One figure of the target's storage, behind its bus, in the unit of struct bf_drive. */
double bf_storage_figure(const struct bf_target *target, enum bf_grade grade, enum bf_drive_figure figure);

static inline double bf_wire_seconds(const struct bf_devices *devices, double bytes, double packets)
{
    return bytes * devices->sent_byte_seconds + packets * devices->packet_seconds;
}
