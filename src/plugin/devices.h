/* devices.h: the time that a thread waits for the board's storage and its network port. */
#pragma once

#include "plugin/board/task.h"

/* What one call asked of them. The members are those of a stretch. */
struct bf_device_request {
    uint64_t syncs, stored_bytes, synced_bytes, loaded_bytes;
    uint64_t read_seeks, write_seeks, direct_reads, direct_bytes;
    uint64_t sent_bytes, received_bytes, sent_packets, received_packets;
    uint64_t distinct_loaded_bytes; /* what it has added to the world's */
};

/* Once the call has returned, and the open stretch has counted it. The thread has the turn, if it is on the board. */
void bf_devices_serve(struct bf_task *task, const struct bf_device_request *request);
