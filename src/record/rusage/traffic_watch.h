/* traffic_watch.h: a native run's sockets, and the machine's traffic meanwhile. Linux keeps no total for a process. */
#pragma once

#include "profile/profile.h"

struct bf_traffic_watch;

struct bf_traffic_watch *bf_traffic_watch_new(void);
void bf_traffic_watch_free(struct bf_traffic_watch *watch);
/* `link` is one of /proc/PID/fd, and `target` is what it reads as. */
void bf_traffic_watch_note(struct bf_traffic_watch *watch, const char *link, const char *target);
/* Once every process's descriptors have been noted: finds the peers of the new connections. */
void bf_traffic_watch_poll(struct bf_traffic_watch *watch);
/* Leaves the figures unknown if no IP socket was seen. */
void bf_traffic_watch_finish(struct bf_traffic_watch *watch, struct bf_profile *profile);
