/* role.h: what one program of a plan is asked to do on one board. */
#pragma once

#include "model/estimate.h"
#include "model/part.h"

/* The ends of a range. All programs are taken to be at the same one, since their errors on one board go together. */
enum bf_end { BF_END_QUICK, BF_END_LIKELY, BF_END_SLOW, BF_END_COUNT };

enum bf_role_kind {
    BF_ROLE_JOB,    /* runs once, as fast as it can */
    BF_ROLE_STREAM, /* does the work of its log again and again, evenly, at a pace that is set from outside */
    BF_ROLE_LOOP    /* runs again and again, at the pace that its log has */
};

struct bf_role {
    const struct bf_part *part;
    struct bf_estimate *estimate; /* of the program alone, until it is played with the others */
    enum bf_role_kind kind;
    struct bf_placement placement;
    double deadline_seconds; /* of a job, of a stream's log or of an iteration; may be unknown for a loop */
    bool judges_work;        /* and not its waiting */
    bool judges_iterations;
    double judged_seconds[BF_END_COUNT]; /* of the program alone */
};

/* The time in which it must get through its log, or in which it does if that is `own_seconds`. */
static inline double bf_role_cycle_seconds(const struct bf_role *role, double own_seconds)
{
    if (role->kind != BF_ROLE_LOOP)
        return role->deadline_seconds;
    return role->judges_iterations ? own_seconds : fmin(own_seconds, role->deadline_seconds);
}
