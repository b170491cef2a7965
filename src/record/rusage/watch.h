/* watch.h: what a native run's processes do besides computing: queue for a core, read and write, and use devices. */
#pragma once

#include "profile/profile.h"

#include <sys/types.h>

struct bf_watch;

/* Call it just before the run. */
struct bf_watch *bf_watch_new(void);
void bf_watch_free(struct bf_watch *watch);

/* Looks at a set of process ids, unless it has done so too lately for that to be cheap. */
void bf_watch_look(struct bf_watch *watch, GHashTable *processes);
/* Call it once the command has been waited for, and the profile has its CPU time. */
void bf_watch_finish(const struct bf_watch *watch, struct bf_profile *profile);
