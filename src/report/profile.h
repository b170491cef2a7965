/* profile.h: what was recorded, for people and for programs. */
#pragma once

#include "profile/profile.h"
#include "report/format.h"

/* All of it, with each thread of a trace. */
void bf_report_profile(const struct bf_profile *profile, const struct bf_style *style, GString *out);

/* The few lines that open a report: the command, its totals and its mix. */
void bf_report_profile_summary(const struct bf_profile *profile, GString *out);
/* The summary, the warnings, and what to do with the profile now that it is at `path`. */
void bf_report_profile_saved(const struct bf_profile *profile, const char *path, GString *out);
void bf_report_warnings(const GPtrArray *warnings, GString *out);
