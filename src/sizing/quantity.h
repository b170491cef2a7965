/* quantity.h: durations and percentages, as people type them. `option` names the culprit in an error. */
#pragma once

#include "util/error.h"

/* 250ms, 1.5s, "1,5 s", 2m30s, 1:30:00. Refuses what could be read in two ways: 30, "1,500 s", 2m30, 1:30. */
int bf_parse_duration(const char *option, const char *text, double *seconds, struct bf_error *err);
/* 30, 30%, "12,5 %": from 0 up to, but not including, 100. */
int bf_parse_percent(const char *option, const char *text, double *fraction, struct bf_error *err);
