/* source.h: works out which machine a profile's totals were taken on. */
#pragma once

#include "boards/catalog.h"
#include "model/analytic/user_cost.h"

/* Adds to `warnings` what it had to assume. */
struct bf_source bf_source_of(const struct bf_profile *profile, const struct bf_catalog *catalog, GPtrArray *warnings);
/* A desktop like the one that the fit was made on, at this clock. */
struct bf_source bf_source_desktop(const struct bf_fitted *fitted, double hertz);
