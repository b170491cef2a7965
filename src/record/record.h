/* record.h: run a command and make a profile of it. */
#pragma once

#include "profile/profile.h"
#include "util/error.h"

struct bf_record_options {
    char *const *command;
    unsigned methods;    /* 0 chooses one; otherwise the command runs once for each, with no fallback */
    const char *sysroot; /* or NULL */
    bool for_board;      /* tell a traced program of `features` alone, instead of the default */
    unsigned features;
    double skip_seconds;     /* to leave out at the start; needs a trace */
    double duration_seconds; /* after that, until the command is stopped; 0 lets it run */
    GPtrArray *notes;        /* gets why a method was chosen, which is of no use in the profile */
    /* Called a few times a second while the command runs, unless NULL. `instructions` may be unknown. */
    void (*progress)(double elapsed_seconds, double instructions);
};

/* Returns the profile even if the command fails. Otherwise returns NULL and sets `failure_status` to one of status.h.
 */
struct bf_profile *bf_record(const struct bf_record_options *options, int *failure_status, struct bf_error *err);
