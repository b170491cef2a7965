/* hub.h: the state that all threads of a run share. All but the first three functions need the lock. */
#pragma once

#include "profile/shared/timeline.h"

void bf_hub_init(struct bf_hub *hub);
/* Returns the time. The lock survives a holder that is killed. */
int64_t bf_hub_lock(struct bf_hub *hub);
void bf_hub_unlock(struct bf_hub *hub);

void bf_hub_set_working(struct bf_hub *hub, struct bf_usage_record *process, uint32_t threads, int64_t now);
/* For how long, so far, no thread has been working. */
int64_t bf_hub_idle_time(const struct bf_hub *hub, int64_t now);
void bf_hub_set_resident(struct bf_hub *hub, struct bf_usage_record *process, uint64_t own_bytes, uint64_t file_bytes);
/* The process works no more, and has no memory. */
void bf_hub_retire(struct bf_hub *hub, struct bf_usage_record *process, int64_t now);

int64_t bf_host_time(void);
