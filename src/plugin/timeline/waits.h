/* waits.h: the system calls that wait or wake, turned into sleeps, dependencies and waits for the outside world. */
#pragma once

#include "plugin/timeline/state.h"

/* Both ignore a call of any other kind. */
void bf_waits_call(struct bf_strand *strand, const struct bf_system_call *call);
void bf_waits_return(struct bf_strand *strand, const struct bf_system_call *call, int64_t result);
/* A wait that nothing in the program has explained by now was for the outside world. */
void bf_waits_flush(struct bf_strand *strand);
