/* listening.h: a server's sockets. They are read from /proc, since a trial connection would be served. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether any of these struct bf_process has a socket that listens, or that is bound and takes anyone's datagrams. */
bool bf_is_listening(const GArray *processes);
/* How many sockets of any kind they have between them. */
unsigned bf_count_sockets(const GArray *processes);
