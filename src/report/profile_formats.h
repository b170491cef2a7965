/* profile_formats.h: the writers behind bf_report_profile. */
#pragma once

#include "report/profile.h"

/* "trace", or "counters,trace"; free it with g_free. */
char *bf_report_methods(const struct bf_profile *profile);

void bf_report_profile_json(const struct bf_profile *profile, GString *out);
void bf_report_profile_csv(const struct bf_profile *profile, GString *out);
