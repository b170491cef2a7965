/* generator.h: the command that puts load on a server. It runs natively, under a process of its own, the keeper, which
 * tells its processes from the server's and ends them all, even if boardfit is killed. */
#pragma once

#include "util/error.h"

#include <stdbool.h>
#include <sys/types.h>

struct bf_generator;

/* `line` is for sh. Forks the keeper, so no other thread may be running. */
struct bf_generator *bf_generator_new(const char *line, struct bf_error *err);
/* Ends the command if it still runs, and waits until nothing of it is left. Accepts NULL. */
void bf_generator_free(struct bf_generator *generator);

pid_t bf_generator_keeper(const struct bf_generator *generator);
void bf_generator_start(struct bf_generator *generator);
/* Asks it to end, and does not wait. */
void bf_generator_stop(struct bf_generator *generator);
/* Once true, `status` is its exit status, or 128 + N for signal N. */
bool bf_generator_has_ended(struct bf_generator *generator, int *status);
