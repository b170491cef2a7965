/* conflicts.h: lines at the same place in different pages compete for the same cache sets, so a program that steps by a
 * power of two gets little use of a cache. Only that place is known: the rest of a set's index is physical. */
#pragma once

#include "profile/trace.h"

enum { BF_CONFLICT_HISTORY = 64 };

/* Starts as zeros. */
struct bf_conflicts {
    uint32_t lines[BF_CONFLICT_HISTORY]; /* the latest first */
    unsigned count;
};

/* Notes the access, and returns the line distance at which evenly spread lines would crowd its sets as much. That is
 * never less than its own. */
uint8_t bf_conflicts_distance(struct bf_conflicts *conflicts, const struct bf_access *access);
