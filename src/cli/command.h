/* command.h: one of boardfit's commands. Each is defined in a cmd_*.c and listed in commands.c. */
#pragma once

#include "cli/options.h"

#include <limits.h>

enum { BF_EXIT_DONE = 0, BF_EXIT_DOES_NOT_FIT = 1, BF_EXIT_FAILURE = 2 };

struct bf_command {
    const char *name;
    const char *summary;  /* one line, for the list of commands */
    const char *usage;    /* what follows the name */
    const char *details;  /* whole lines */
    const char *examples; /* whole lines, indented by two */
    uint64_t options;
    unsigned min_operands, max_operands;
    bool runs_operands; /* they are a command, whose options are its own */
    /* Appends its standard output to `out`. Returns the exit status, or -1 for BF_EXIT_FAILURE. With any status
     * but 0, `err` is printed if it is filled. */
    int (*run)(const struct bf_arguments *arguments, GString *out, struct bf_error *err);
};

/* Null-terminated, in the order of the help. */
extern const struct bf_command *const bf_commands[];
extern const char bf_commands_examples[];
/* Appends the help on a command, a topic or a warning's id. A null `name` gives the overview. */
int bf_help(const char *name, GString *out, struct bf_error *err);

extern const struct bf_command bf_command_run;
extern const struct bf_command bf_command_record;
extern const struct bf_command bf_command_import;
extern const struct bf_command bf_command_show;
extern const struct bf_command bf_command_estimate;
extern const struct bf_command bf_command_compare;
extern const struct bf_command bf_command_plan;
extern const struct bf_command bf_command_boards;
extern const struct bf_command bf_command_calibrate;
extern const struct bf_command bf_command_sysroot;
extern const struct bf_command bf_command_doctor;
extern const struct bf_command bf_command_setup;
