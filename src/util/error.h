/* error.h: a failure's cause and fix, filled in by the callee and printed by the command line alone. */
#pragma once

#include <glib.h>

struct bf_error {
    char message[2048];
};

/* Always returns -1, so that a failing function can end with `return bf_error_set(...)`. */
int bf_error_set(struct bf_error *err, const char *format, ...) G_GNUC_PRINTF(2, 3);
