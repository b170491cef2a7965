/* polls.h: waiting for any of several descriptors, in board time. */
#pragma once

#include "plugin/kernel/host_call.h"

long bf_ppoll_call(struct bf_host_call *call);
long bf_pselect_call(struct bf_host_call *call);
long bf_epoll_call(struct bf_host_call *call);
