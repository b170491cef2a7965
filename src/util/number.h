/* number.h: numbers as people and any locale write them. Each function gives BF_UNKNOWN unless the whole of the text is
 * such a number. None is negative. */
#pragma once

#include "util/figure.h"

/* The clocks that a board may run at. */
enum { BF_MIN_MHZ = 100, BF_MAX_MHZ = 5000 };

/* `decimal_mark` is '.', ',' or 0 for none. Any other mark must group the digits: "1,234.5", "12 34 567", "1.5e3".
 * `text` may be NULL. */
double bf_number_read(const char *text, char decimal_mark);
/* For a number that is never grouped, so that its one mark is the decimal mark: "2,541". `text` may be NULL. */
double bf_number_decimal(const char *text);
/* From "1:02:03", "1:19.36", "1m4,207s", "0m 0.63s", "65.6 ms" or "0.63". */
double bf_number_seconds(const char *text);

/* A list of units ends with one of size 0. The name "" allows a number that has no unit. */
struct bf_unit {
    double size;
    const char *names[8];
};
extern const struct bf_unit bf_time_units[], bf_mhz_units[];
/* Takes any letter case. Unknown if no unit has the name. */
double bf_unit_size(const struct bf_unit *units, const char *name);

/* A number as it reads with each decimal mark: "1,500" is 1500 or 1.5, but "1,5" has only the second reading. */
struct bf_amount {
    double with_point, with_comma;
};
/* A number, times the size of the unit that follows it. */
struct bf_amount bf_amount_read(const char *text, const struct bf_unit *units);
/* Whether it has two readings, which differ. */
bool bf_amount_is_ambiguous(struct bf_amount amount);
