/* processes.h: what /proc says of running processes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* The numbers that follow the state in /proc/PID/stat. A count of faults is followed by that of the reaped children. */
enum bf_stat_field {
    BF_STAT_PARENT,
    BF_STAT_SESSION = 2,
    BF_STAT_MINOR_FAULTS = 6,
    BF_STAT_MAJOR_FAULTS = 8,
    BF_STAT_USER_TICKS = 10,
    BF_STAT_SYSTEM_TICKS,
    BF_STAT_CHILDREN_USER_TICKS,
    BF_STAT_CHILDREN_SYSTEM_TICKS,
    BF_STAT_START_TICKS = 18,
    BF_STAT_IGNORED_SIGNALS = 29,
    BF_STAT_FIELDS
};

struct bf_process {
    pid_t id;
    char state; /* of its first thread; 0 if it has gone */
    gint64 fields[BF_STAT_FIELDS];
};

struct bf_process bf_process_read(pid_t id);

/* In rising order. */
enum bf_activity {
    BF_ACTIVITY_ENDED,
    BF_ACTIVITY_RESTING,
    BF_ACTIVITY_WORKING /* running, or waiting only for a core or a disk */
};
/* That of its most active thread. */
enum bf_activity bf_process_activity(pid_t id);

/* The descendants of `root`, as struct bf_process, without the process `except` and its own. That may be 0. */
GArray *bf_process_descendants(pid_t root, pid_t except);
/* `root`, unless it has gone, and its descendants. The caller, which may be one of those, is left out with its own. */
GArray *bf_process_family(pid_t root);
/* The ids of all the threads of these struct bf_process, as pid_t, with those that have run the most first. */
GArray *bf_process_threads(const GArray *processes);
/* That of the thread that was started last on the machine, or 0. Ids are handed out in order, until they wrap round. */
pid_t bf_process_newest_id(void);
