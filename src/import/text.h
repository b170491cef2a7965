/* text.h: the input as lines, less whatever terminals, editors and forums add to a report. */
#pragma once

#include "util/error.h"

#include <stdbool.h>

enum { BF_IMPORT_MAX_BYTES = 64 << 20, BF_IMPORT_MAX_LINE_BYTES = 1 << 20 };

/* Lines that each end in '\n', without colours, quoting, log times or indentation. Every run of blanks of any kind is
 * one space, and quotation marks are ASCII. Returns NULL past a limit. */
GString *bf_text_tidy(const char *bytes, size_t size, const char *name, struct bf_error *err);

struct bf_line {
    const GString *source; /* tidy */
    size_t next;
    unsigned number;
    char *text;
};

/* Steps to the next line that is not empty. Start with only `source` set, and go on until it returns false. */
bool bf_line_next(struct bf_line *line);

/* Patterns match bytes in any letter case. Each is anchored or bounded, so that a long line takes linear time. */
GRegex *bf_pattern_new(const char *pattern);
/* NULL if the text does not match. */
GMatchInfo *bf_pattern_match(const GRegex *pattern, const char *text);
/* A copy of a named group, or NULL if it is absent or empty. */
char *bf_pattern_group(const GMatchInfo *match, const char *name);
