/* doctor.h: what works on this machine, and what mends the rest. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct bf_finding {
    char *subject;
    bool works;
    char *detail; /* if it does not work, the cause and the fix */
};

/* An array of struct bf_finding that owns their text. Free it with g_array_unref. */
GArray *bf_doctor_examine(void);
