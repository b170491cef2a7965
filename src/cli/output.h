/* output.h: what the command line writes on standard error, and what a stream can show. */
#pragma once

#include "util/error.h"

#include <stdbool.h>

bool bf_output_takes_colour(int descriptor);

void bf_output_error(const struct bf_error *err);
void bf_output_warnings(const GPtrArray *warnings);

/* A line that stays, on a terminal or not. */
void bf_output_step(const char *text);
/* Rewrites one line of standard error, on a terminal only. Clear it before anything else is written. */
void bf_output_progress(const char *text);
void bf_output_progress_clear(void);
