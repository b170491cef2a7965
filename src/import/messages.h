/* messages.h: the wording of an import's warnings and refusals. */
#pragma once

#include "import/reading.h"

/* Adds warnings to the profile of the best report, which is usable. */
void bf_import_warn(const struct bf_findings *findings);
/* Says what the tidy text holds instead of a usable report. */
void bf_import_refuse(const struct bf_findings *findings, const GString *text, const char *name, struct bf_error *err);
