/* traffic.h: the cost of reading and writing, by what the descriptor leads to. */
#pragma once

#include "plugin/accounts/uses.h"
#include "plugin/devices.h"

enum bf_direction { BF_INWARD, BF_OUTWARD };

/* The part that does not depend on how much is moved. */
void bf_traffic_begin(struct bf_task *task, int descriptor, enum bf_direction direction);
/* For a read or a write that has succeeded. */
void bf_traffic_end(struct bf_task *task, const struct bf_system_call *call, struct bf_call_use use, uint64_t result,
                    struct bf_device_request *request);
/* The kernel has moved `bytes` from one descriptor to another. */
void bf_traffic_splice(struct bf_task *task, int from, int to, uint64_t bytes, struct bf_device_request *request);
/* The socket has been accepted, or connected to the address at `peer` in the program's memory. */
void bf_traffic_connect(struct bf_task *task, int socket, uint64_t peer, struct bf_device_request *request);
void bf_traffic_bind(struct bf_task *task, int socket);
