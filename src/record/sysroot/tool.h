/* tool.h: runs apt-get and its like, so that nothing of them outlives boardfit. */
#pragma once

#include "util/error.h"

/* Sets `output`, unless it is NULL. On failure `err` holds the tool's own words, for the caller to put a fix before. */
int bf_tool_run(const char *const *argv, char **output, struct bf_error *err);
