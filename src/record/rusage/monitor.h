/* monitor.h: what rusage leaves out of a native run, polled from /proc: its processes and threads, the memory that they
 * hold together, their time in the run queue, their I/O, and the files, sockets and devices that they open. */
#pragma once

#include "profile/profile.h"

#include <sys/resource.h>
#include <sys/types.h>

struct bf_monitor;

/* `pid` must be held before its exec. */
struct bf_monitor *bf_monitor_new(pid_t pid);
/* For running processes, as struct bf_process, which have that many threads. They were listed after the id `newest` was
 * handed out. */
struct bf_monitor *bf_monitor_join(const GArray *processes, unsigned threads, pid_t newest);
void bf_monitor_free(struct bf_monitor *monitor); /* accepts NULL */
void bf_monitor_poll(struct bf_monitor *monitor);
/* The set of the ids of those that lived at the last poll. */
GHashTable *bf_monitor_processes(const struct bf_monitor *monitor);
/* Call it once the profile has its CPU time, and the command has been reaped with `usage`; NULL if it was joined. */
void bf_monitor_finish(struct bf_monitor *monitor, const struct rusage *usage, struct bf_profile *profile);
