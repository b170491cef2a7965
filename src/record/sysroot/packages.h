/* packages.h: Debian packages and all that they need, downloaded and unpacked into a folder. */
#pragma once

#include "util/error.h"

#include <stdbool.h>

struct bf_packages {
    const char *arch;
    char *const *names;  /* null-terminated */
    const char *sources; /* lines of sources.list, or NULL for the system's own */
    bool replace;        /* otherwise a folder that exists is kept */
    void (*progress)(const char *step);
};

/* `root` appears whole or not at all. A second process that wants the same one waits for it. */
int bf_packages_unpack(const struct bf_packages *request, const char *root, struct bf_error *err);
/* The lines of sources.list for the system's own distribution. Free them with g_free. */
char *bf_packages_sources(struct bf_error *err);
