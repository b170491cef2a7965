/* from_trace.h: the estimate from a trace: replayed windows, the kernel's work, and the threads' timelines. */
#pragma once

#include "model/model.h"

struct bf_trace_estimator;

/* Borrows the profile, which has a trace with at least one window. */
struct bf_trace_estimator *bf_trace_estimator_new(const struct bf_profile *profile);
void bf_trace_estimator_free(struct bf_trace_estimator *estimator); /* accepts NULL */

/* Fills in the figures of an estimate whose target and userland are set. Adds to `warnings` what holds for all boards.
 */
void bf_trace_estimator_run(struct bf_trace_estimator *estimator, struct bf_estimate *estimate, GPtrArray *warnings);
struct bf_attribution bf_trace_estimator_attribute(struct bf_trace_estimator *estimator,
                                                   const struct bf_estimate *estimate);
