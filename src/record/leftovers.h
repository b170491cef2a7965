/* leftovers.h: the processes that outlive the command. boardfit adopts them, so they are all its descendants. */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>

struct bf_leftovers {
    unsigned count;
    bool active;         /* a thread is running, or waits only for a core or a disk */
    bool mid_job;        /* one that is no daemon has a child, as when a script in the background has more to run */
    struct rusage usage; /* their CPU time and page faults, which no wait has reported yet */
};

/* As they are at this moment. */
struct bf_leftovers bf_leftovers_survey(void);
