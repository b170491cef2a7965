/* sheet.h: CSV text as rows of cells that remember their lines. */
#pragma once

#include "util/error.h"

#include <stdbool.h>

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

/* Blanks the titles above the header, which need not be CSV at all. Returns the separator that makes a header of that
 * line, or 0. `titles` end with NULL, and may be quoted. */
char bf_sheet_find_header(char *text, bool (*is_header)(char *const *titles));
/* One space for each run of blanks or control characters of any kind. Invisible marks, such as those of byte order and
 * writing direction, come with pasted text and are dropped: no output may hold them, so an export would lose them. Free
 * it with g_free. */
char *bf_sheet_tidied(const char *text);
/* It is empty, or a word for that, such as n/a. */
bool bf_sheet_says_nothing(const char *text);
