/* service.h: the course of a recording with --load: the server starts, the load runs, the server finishes what it was
 * sent. Every method measures the last two. */
#pragma once

#include "record/child.h"

/* How a method measures. */
struct bf_meter {
    int (*begin)(void *context, struct bf_error *err);
    void (*end)(void *context);
    /* Says whether the server has work at this moment, and returns true; or returns false, for /proc to be asked. May
     * be NULL. */
    bool (*sees_work)(void *context, bool *at_work);
    void *context;
};

struct bf_service;

/* Borrows the options. No other thread may be running. */
struct bf_service *bf_service_new(const struct bf_record_options *options, struct bf_error *err);
/* Leaves nothing of the load running. Accepts NULL. */
void bf_service_free(struct bf_service *service);

/* The server's processes, as struct bf_process: all that boardfit has started but the load, or those of --pid. */
GArray *bf_service_processes(const struct bf_service *service);
/* Call it at each tick. Returns true once the server is needed no more. */
bool bf_service_step(struct bf_service *service, const struct bf_meter *meter, double elapsed_seconds);
/* Call it when the run has ended. Fails unless a load was measured that went well, or that the user cut short. */
int bf_service_finish(struct bf_service *service, const struct bf_meter *meter, const struct bf_child_result *result,
                      struct bf_error *err);
/* In place of bf_child_note_end. */
void bf_service_note_end(const struct bf_service *service, const struct bf_child_result *result,
                         struct bf_profile *profile);
/* For a method that finds that the server did no work at all. Always returns -1. */
int bf_service_explain_idle(struct bf_error *err);
