/* tool.h: run one of Debian's package tools, quietly. */
#pragma once

#include "util/error.h"

/* Sets `output`, unless it is NULL, to what the tool printed; free it with g_free. If the tool fails, `err` holds its
 * own words, for the caller to put a fix in front of. */
int bf_tool_run(const char *const *argv, char **output, struct bf_error *err);
