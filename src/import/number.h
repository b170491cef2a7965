/* number.h: numbers as any locale prints them. Each function takes tidy text, or NULL, and gives BF_UNKNOWN unless the
 * whole of it is such a number. */
#pragma once

#include "util/figure.h"

/* Patterns for what may be a count or a decimal. */
#define BF_COUNT_PATTERN "\\d(?:\\d|[.,' ](?=\\d)){0,40}+"
#define BF_DECIMAL_PATTERN "\\d{1,20}+(?:[.,]\\d{1,20}+)?"

/* An integer of up to 64 bits, whose marks group its digits: "1,234,567", "12 34 567", "1234567.000000". */
double bf_read_count(const char *text);
/* As a spreadsheet writes a large number, "1.0201E+10", unless it kept fewer than four digits. Counts may be so. */
double bf_read_scientific(const char *text);
/* Never grouped, so its one mark is the decimal mark: "2,541". */
double bf_read_decimal(const char *text);
/* Grouped, with a last mark that has the two or six decimals of perf's milliseconds: "1.827,28". */
double bf_read_milliseconds(const char *text);
/* Seconds, from "1:02:03", "1:19.36", "1m4,207s", "0m 0.63s", "65.6 ms" or "0.63". */
double bf_read_duration(const char *text);
