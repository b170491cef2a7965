/* usage_watch.h: what running processes use from now on. No wait will report it, so it is read from /proc. */
#pragma once

#include "profile/profile.h"

struct bf_usage_watch;

/* `processes` holds struct bf_process. */
struct bf_usage_watch *bf_usage_watch_new(const GArray *processes);
void bf_usage_watch_free(struct bf_usage_watch *watch); /* accepts NULL */
/* `alive` is a set of process ids. Those that are not watched yet have started since the watch began. */
void bf_usage_watch_poll(struct bf_usage_watch *watch, GHashTable *alive);
/* Stores the CPU times, the page faults and the I/O, as of the last poll. */
void bf_usage_watch_finish(const struct bf_usage_watch *watch, struct bf_profile *profile);
