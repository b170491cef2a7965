/* text.h: the input as lines, less whatever terminals, editors and forums add to a report. */
#pragma once

#include "util/error.h"
#include "util/number.h"

/* Lines that each end in '\n', without colours, quoting, log times or indentation. Every run of blanks of any kind is
 * one space, and quotation marks are ASCII. Returns NULL if a line is too long. */
GString *bf_import_clean_text(const GString *decoded, const char *name, struct bf_error *err);

struct bf_line {
    const GString *source; /* cleaned */
    size_t next;
    unsigned number;
    char *text;
};

/* Steps to the next line that is not empty. Start with only `source` set, and go on until it returns false. */
bool bf_line_next(struct bf_line *line);

/* Compiles a pattern once, and keeps it under the pattern's address, so that must be a constant. It matches bytes in
 * any letter case. Each is anchored or bounded, so that a long line takes linear time. */
const GRegex *bf_regex(const char *pattern);
/* NULL if the text does not match. */
GMatchInfo *bf_regex_match(const char *pattern, const char *text);
/* A copy of a named group, or NULL if it is absent or empty. */
char *bf_regex_group(const GMatchInfo *match, const char *name);

/* Patterns for what may be a count or a decimal. */
#define BF_COUNT_PATTERN "\\d(?:\\d|[.,' ](?=\\d)){0,40}+"
#define BF_DECIMAL_PATTERN "\\d{1,20}+(?:[.,]\\d{1,20}+)?"

/* An integer of up to 64 bits: "1,234,567", "12 34 567", "1234567.000000", "1.0201E+10". Else, or for NULL, unknown. */
double bf_import_count(const char *text);
/* As a spreadsheet writes a large number, "1.0201E+10". Unknown if it kept fewer than four digits. */
double bf_import_scientific(const char *text);
/* A number that is never grouped, times the size of the unit after it: "116.9 MiB". Else unknown. */
double bf_import_with_unit(const char *text, const struct bf_unit *units);
/* A number, grouped or not, whose last mark has exactly that many digits after it. Else unknown. */
double bf_import_fixed_point(const char *text, size_t decimals);
