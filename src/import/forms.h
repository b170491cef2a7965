/* forms.h: reports whose lines each have a fixed form, as those of time and valgrind do. */
#pragma once

#include "import/reading.h"

/* The pattern's named groups are the figures, as listed in forms.c, or "command". */
struct bf_form {
    const char *clue; /* text that such a line must hold, which spares most lines the pattern */
    bool first;       /* it comes before any figure of its report, bar the exit status */
    unsigned notes;
    const char *pattern;
};

/* A report ends where a figure comes again. It counts only if it has instructions or a time. */
void bf_find_forms(const GString *text, const struct bf_form *forms, size_t count, struct bf_findings *findings);
