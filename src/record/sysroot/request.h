/* request.h: which Debian packages are wanted, and from where. */
#pragma once

#include "util/error.h"

#include <stdbool.h>

struct bf_packages {
    const char *arch;
    char *const *names;       /* null-terminated */
    const GPtrArray *sources; /* those among which to find the distribution's */
    const char *release;      /* NULL for the system's own */
    bool replace;             /* otherwise a sealed folder is kept */
    void (*progress)(const char *step);
    /* Unless NULL, it works on the tree before that gets its name. Whatever it leaves in `scratch` is removed. */
    int (*finish)(const struct bf_packages *request, const char *root, const char *scratch, struct bf_error *err);
};
