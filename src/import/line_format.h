/* line_format.h: reports whose lines each have a fixed format, as those of time and valgrind do. */
#pragma once

#include "import/candidate.h"

struct bf_line_format {
    const char *keyword;        /* text that such a line must hold, which spares most lines the pattern */
    const char *pattern;        /* its named groups are the figures, as listed in line_format.c, or "command" */
    bool first;                 /* it comes before any figure of its report, bar the exit status */
    bool follows;               /* it counts only in a report that has begun, since a program might print the like */
    enum bf_warning_id warning; /* that such a line raises, or 0 for none */
};
_Static_assert(BF_WARNING_IMPORT_BINARY > 0, "no warning of an import may be 0");

struct bf_line_tool {
    const struct bf_line_format *formats;
    size_t count;
    void (*finish)(struct bf_candidate *candidate); /* settles what only a whole report shows; may be NULL */
};

/* A report ends where a figure comes again. It counts only if it has instructions or a time. */
void bf_find_by_line_formats(const GString *text, const struct bf_line_tool *tool, struct bf_candidates *found);
