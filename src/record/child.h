/* child.h: one run of a command, which keeps its standard streams, with the signals that are meant for it. */
#pragma once

#include "record/options.h"

#include <sys/resource.h>
#include <sys/types.h>

struct bf_child_hooks {
    /* Runs in the parent while the child is held before its exec. If it fails, the command never starts. */
    int (*before_exec)(pid_t pid, void *context, struct bf_error *err);
    /* Runs in the child, just before its exec. If it returns false, with errno set, the command never starts. */
    bool (*in_child)(void *context);
    /* Runs about 20 times a second while the child lives, and more often at first. */
    void (*tick)(pid_t pid, double elapsed_seconds, void *context);
    /* Asked after each tick, and when the child ends. Once it is true, the child is asked to end, and soon made to. */
    bool (*is_due_to_stop)(double elapsed_seconds, void *context);
    void *context;
    double stop_seconds; /* unless 0, the child is due to stop at this time, with a tick */
    bool leaves_nothing; /* whatever it has started ends with the run, daemons too */
    bool may_detach;     /* so unless it fails, the run goes on without it until it is due to stop */
};

struct bf_child_result {
    int exit_status; /* 128 + N for signal N */
    bool signalled;
    bool interrupted;      /* boardfit was asked to stop, whatever the child made of that */
    bool stopped;          /* because it was due to */
    bool failed_unasked;   /* it ended with a failure before that */
    unsigned left_working; /* the processes that it left behind, unless they were all idle */
    double elapsed_seconds;
    struct rusage usage; /* with that of all its descendants so far */
};

/* Lets boardfit clear up even after SIGKILL, which no process can catch. Forks, and returns in the new process, which
 * does the work. The one that the user started stays as its guard: it passes on requests to stop, and ends as the
 * worker does. Call it before any thread starts. */
void bf_child_fork_guard(void);

/* Runs `path` to its end. Any hook may be NULL. Ctrl-C and SIGTERM end the child, not boardfit; what a child
 * that was cut short leaves behind is ended too. On failure sets `failure_status` as bf_record does. */
int bf_child_run(const char *path, char *const *argv, const struct bf_child_hooks *hooks,
                 struct bf_child_result *result, int *failure_status, struct bf_error *err);

/* Starts nothing, and ticks until `is_due_to_stop`, `stop_seconds` or a request to stop. */
int bf_child_watch(const struct bf_child_hooks *hooks, struct bf_child_result *result, struct bf_error *err);

/* Stores how the run ended: its exit status, whether it is partial, and why. */
void bf_child_note_end(const struct bf_child_result *result, struct bf_profile *profile);

/* Whether boardfit has been asked to stop during any run so far. */
bool bf_child_was_interrupted(void);
/* Whether its guard has been killed, so that nobody waits for a profile. */
bool bf_child_was_abandoned(void);
