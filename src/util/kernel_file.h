/* kernel_file.h: the small text files of /proc and /sys. Each function takes a printf format for the path. */
#pragma once

#include <glib.h>

/* The text without the space around it, or NULL. Free it with g_free. */
char *bf_kernel_text(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The number, decimal or 0x, that the file starts with. Unknown if there is none. */
double bf_kernel_number(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* What follows the colon on the first line of the form "KEY : VALUE", or NULL. `text` may be NULL. */
char *bf_field_text(const char *text, const char *key);
double bf_field_number(const char *text, const char *key);
/* How many numbers of a list such as "0-3,8" lie from `low` to `high`. They are decimal, or 0x. `list` may be NULL. */
unsigned bf_range_list_count(const char *list, unsigned low, unsigned high);
