/* ring.h: the buffers in which the kernel leaves the records of a software event. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

/* Follows the thread `pid` and all that it starts in user mode, from its next exec or from now. `attr` need only say
 * what to record. Returns a ring for each CPU, or NULL if perf_event_open is not allowed. Free them with
 * g_ptr_array_unref. */
GPtrArray *bf_rings_open(struct perf_event_attr attr, pid_t pid, bool from_exec);

enum { BF_MAX_RECORD_BYTES = 32 };
/* Gives `visit` the start of each record of that type since the last call. Returns false if the kernel dropped some. */
bool bf_rings_read(const GPtrArray *rings, enum perf_event_type type, void (*visit)(const void *record, void *context),
                   void *context);
