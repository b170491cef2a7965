/* warnings.h: an ordered list of distinct sentences, each giving a cause and a next step. */
#pragma once

#include <glib.h>

/* Holds strings, and owns them. Free it with g_ptr_array_unref. */
GPtrArray *bf_warnings_new(void);
/* Adds the sentence unless the list has it already. */
void bf_warn(GPtrArray *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);
void bf_warnings_extend(GPtrArray *warnings, const GPtrArray *more);
