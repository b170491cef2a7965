/* stdin_replay.h: the same standard input for each of several runs.
 *
 * A file is rewound. A pipe or a socket is passed on as it comes, and kept for the next run in a temporary file that
 * has no name. A terminal is left to the command, and can serve a second run only if the first did not read it. */
#pragma once

#include "util/error.h"

#include <glib.h>
#include <stdbool.h>

struct bf_stdin_replay;

struct bf_stdin_replay *bf_stdin_replay_new(struct bf_error *err);
void bf_stdin_replay_free(struct bf_stdin_replay *replay); /* accepts NULL */

/* Whether another run would get what the earlier ones did. If not, warns that the one for `method` is left out. */
bool bf_stdin_replay_check(const struct bf_stdin_replay *replay, const char *method, GPtrArray *warnings);
/* From the one to the other, standard input is the run's. */
int bf_stdin_replay_start(struct bf_stdin_replay *replay, struct bf_error *err);
void bf_stdin_replay_stop(struct bf_stdin_replay *replay);
