/* recognition.h: telling boardfit's own reports from a user's files, which must never be replaced. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether this release or an earlier one wrote the text, as a report on a profile or as a calibration. */
bool bf_report_is_own(const char *text, size_t size);
