/* strays.h: the processes that a command leaves behind, which boardfit adopts as their subreaper. */
#pragma once

/* Asks each to end, and kills those that remain after `grace_seconds`. One in a session of its own is a daemon that
 * others may be using, and is left alone. */
void bf_strays_end(double grace_seconds);
