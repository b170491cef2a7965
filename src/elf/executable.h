/* executable.h: what the kernel would make of a file that it is asked to run. */
#pragma once

#include "arch/arch.h"

#include <gelf.h>
#include <stdbool.h>

/* A script has an `interpreter` and no `isa`. Anything that cannot be traced has neither. */
struct bf_executable {
    enum bf_isa isa;
    char *interpreter; /* a script's, or the loader of a dynamic program; or NULL */
    char *argument;    /* what follows a script's interpreter, or NULL */
    bool past_armv8_2; /* its own code has SVE or later instructions */
};

struct bf_executable bf_executable_read(const char *path);
/* From the start of a file. It has no interpreter unless a #! line names one. */
struct bf_executable bf_executable_of_script(const char *head);
/* Unknown for anything that cannot be traced. */
enum bf_isa bf_executable_isa(const GElf_Ehdr *header);
void bf_executable_clear(struct bf_executable *executable);
/* Where the absolute `path` leads if `root` is taken for "/", absolute links included. NULL if nowhere. */
char *bf_resolve_in_root(const char *root, const char *path);
