/* census.h: the processes and threads of a running command, and the memory that they hold. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

struct bf_census;

struct bf_census_totals {
    unsigned processes, threads;
    bool exact;            /* otherwise both are lower bounds */
    unsigned left_running; /* processes that outlived the command */
    double peak_bytes;
};

/* `pid` must be held before its exec. */
struct bf_census *bf_census_new(pid_t pid);
void bf_census_free(struct bf_census *census); /* accepts NULL */
void bf_census_update(struct bf_census *census);
/* The ids of the processes that were alive at the last update, as a set. */
GHashTable *bf_census_processes(const struct bf_census *census);
/* Once the command has been reaped with `usage`. */
struct bf_census_totals bf_census_finish(struct bf_census *census, const struct rusage *usage);
