/* transfers.h: reading and writing pipes, sockets and devices, in board time. */
#pragma once

#include "plugin/kernel/host_call.h"

/* Of read, readv, recvfrom, recvmsg and accept4. */
long bf_read_call(struct bf_host_call *call);
/* Of write, writev, sendto and sendmsg. */
long bf_write_call(struct bf_host_call *call);
long bf_connect_call(struct bf_host_call *call);
