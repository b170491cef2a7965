/* locks.h: file locks, and the kernel's semaphores and message queues, in board time. */
#pragma once

#include "plugin/kernel/host_call.h"

/* Of flock, fcntl, semtimedop, msgsnd, msgrcv, mq_timedsend and mq_timedreceive. */
long bf_lock_call(struct bf_host_call *call);
