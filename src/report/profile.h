/* profile.h: what was recorded, for people and for programs. */
#pragma once

#include "profile/profile.h"
#include "report/page.h"

/* All of it, with each thread of a trace. */
void bf_report_profile(const struct bf_profile *profile, const struct bf_style *style, GString *out);

/* Free each with g_free. */
char *bf_report_command(const struct bf_profile *profile); /* shortened if it is very long */
char *bf_report_heading(const struct bf_profile *profile); /* "./encode clip.wav (aarch64, trace):" */
char *bf_report_totals(const struct bf_profile *profile);  /* "9.41 G instructions, 38 MiB peak memory, 1 thread" */
/* Those two, and the mix as a table. */
void bf_report_profile_section(const struct bf_profile *profile, struct bf_page *page);

/* The few lines that open a report: the command, its totals and its mix. */
void bf_report_profile_summary(const struct bf_profile *profile, GString *out);
/* The summary, the warnings, and what to do with the profile now that it is at `path`. */
void bf_report_profile_saved(const struct bf_profile *profile, const char *path, GString *out);
void bf_report_warnings(const GPtrArray *warnings, GString *out);
