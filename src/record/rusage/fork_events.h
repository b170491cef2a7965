/* fork_events.h: the kernel's notice of each thread and process that a command starts, however short its life. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* Follows `pid` and its descendants from its next exec. Returns a perf ring buffer for each CPU, or NULL if
 * perf_event_open is not allowed. Free them with g_ptr_array_unref. */
GPtrArray *bf_fork_events_open(pid_t pid);
/* Calls `on_fork` for each since the last call. Returns false if the kernel had to drop some. */
bool bf_fork_events_read(const GPtrArray *rings, void (*on_fork)(pid_t process, pid_t thread, void *context),
                         void *context);
