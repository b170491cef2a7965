/* sheet.h: CSV text as rows of cells that remember their lines. */
#pragma once

#include "util/error.h"

struct bf_sheet_row {
    unsigned line; /* on which it starts */
    unsigned count;
    char **cells; /* without the space around them */
};

/* Called for each row that has a cell with something in it. Returns 0 to go on, or -1 having filled `err`. */
typedef int bf_row_reader(const struct bf_sheet_row *row, void *context, struct bf_error *err);

/* The length of the first line with its end, which is LF, CRLF or CR. */
size_t bf_sheet_line_length(const char *text);

/* `name` is the file's, for messages. */
int bf_sheet_parse(const char *name, const char *text, char separator, bf_row_reader *reader, void *context,
                   struct bf_error *err);
