/* selection.h: which boards a question is about, and at what clock. */
#pragma once

#include "boards/catalog.h"
#include "util/quantity.h"

struct bf_filter {
    char *const *cores, *const *socs; /* as typed, any of which will do; NULL for all */
    double min_ram_bytes;             /* unknown for no limit */
    double max_price_usd;             /* the same */
};

/* Appends a struct bf_target for each board that passes, in order of id. A board whose RAM or price is unknown does not
 * pass a limit on it. Fails if a name matches nothing, or no board is left. */
int bf_select_targets(const struct bf_catalog *catalog, const struct bf_filter *filter, GArray *targets,
                      struct bf_error *err);

/* Never raises the target's clock. */
void bf_target_sustain(struct bf_target *target, struct bf_sustained_clock clock);
