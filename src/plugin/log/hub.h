/* hub.h: the state that all threads of a run share. */
#pragma once

#include "profile/shared/timeline.h"

void bf_hub_init(struct bf_hub *hub);
/* The lock survives a holder that is killed. */
void bf_hub_lock(struct bf_hub *hub);
void bf_hub_unlock(struct bf_hub *hub);

/* These two need the lock. */
void bf_hub_set_resident(struct bf_hub *hub, struct bf_usage_record *process, uint64_t own_bytes, uint64_t file_bytes);
/* The process has no memory any more. */
void bf_hub_retire(struct bf_hub *hub, struct bf_usage_record *process);

/* The host's monotonic clock, in nanoseconds. */
int64_t bf_host_time(void);
/* The chance that a line which one working thread fetches is wanted by another. */
double bf_hub_common_share(const struct bf_hub *hub, unsigned cpus);
