/* world.h: answers a program's questions about its machine with the board's CPUs and RAM, in place of the host's.
 * Before it is started, and once the run has been collected, the host answers. */
#pragma once

#include "plugin/board/hardware.h"

/* Once, before the program runs. `hardware` may be NULL. Each enum bf_question_asked is added to `*asked`. */
void bf_world_start(struct bf_arena *arena, const struct bf_hardware *hardware, enum bf_isa isa,
                    _Atomic unsigned *asked);
/* The host's path to use in place of `path`, or NULL for nearly all. Free it with g_free. */
char *bf_world_path(const char *path);
/* After the program has opened `path`. Corrects the content of a file that bf_world_path could not stand in for. */
void bf_world_note_open(const char *path, int descriptor);
