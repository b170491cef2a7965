/* help.h: what --help and `help TOPIC` print. */
#pragma once

#include "cli/command.h"

/* Of a command, a topic or a warning's id. A null `name` gives the overview. */
int bf_help(const char *name, GString *out, struct bf_error *err);
