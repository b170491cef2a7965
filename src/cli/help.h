/* help.h: what --help and `help TOPIC` print. */
#pragma once

#include "cli/command.h"

/* `commands` is null-terminated. */
void bf_help_overview(const struct bf_command *const *commands, GString *out);
void bf_help_command(const struct bf_command *command, GString *out);
int bf_help_topic(const char *name, GString *out, struct bf_error *err);
