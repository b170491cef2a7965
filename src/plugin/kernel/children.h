/* children.h: waiting for a child process, in board time. */
#pragma once

#include "plugin/kernel/host_call.h"

/* Of wait4 and waitid. */
long bf_child_wait_call(struct bf_host_call *call);
/* The record of the latest program that process `pid` ran, or NULL if it was not traced. */
struct bf_process_record *bf_process_record_of(const struct bf_task *task, pid_t pid);
