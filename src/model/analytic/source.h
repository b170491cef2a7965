/* source.h: the machine that a profile's totals were taken on. */
#pragma once

#include "boards/catalog.h"
#include "model/analytic/fitted.h"
#include "profile/profile.h"

enum bf_source_kind {
    BF_SOURCE_CALIBRATED,
    BF_SOURCE_BOARD,   /* the user named it */
    BF_SOURCE_CORE,    /* only its kind of core is known, and a board with that core stands in */
    BF_SOURCE_DESKTOP, /* assumed */
    BF_SOURCE_SOME_ARM /* its cycles say nothing, and its times are taken for a desktop's */
};

/* Every figure is known, if need be by assumption. */
struct bf_source {
    enum bf_source_kind kind;
    struct bf_target board; /* of BF_SOURCE_BOARD and BF_SOURCE_CORE */
    double hertz;
    double work_seconds[BF_WORK_COUNT];
    double last_cache_bytes;
};

/* Adds to `warnings` what it had to assume. */
struct bf_source bf_source_of(const struct bf_profile *profile, const struct bf_catalog *catalog, GPtrArray *warnings);
/* A desktop like the one that the fit was made on, at this clock. */
struct bf_source bf_source_desktop(const struct bf_fitted *fitted, double hertz);
