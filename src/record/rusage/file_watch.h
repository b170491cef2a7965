/* file_watch.h: the large files that a native run reads. The host may have cached what a board could not. */
#pragma once

#include "profile/profile.h"

/* Starts as {0}. */
struct bf_file_watch {
    GHashTable *sizes; /* a double for each device and inode */
};

/* `link` is one of /proc/PID/fd. */
void bf_file_watch_note(struct bf_file_watch *watch, const char *link);
/* Raises the profile's loaded bytes, once it has them and the rest of its I/O. */
void bf_file_watch_finish(const struct bf_file_watch *watch, struct bf_profile *profile);
void bf_file_watch_clear(struct bf_file_watch *watch);
