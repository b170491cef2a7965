/* ledger.h: what processes that are already running use from now on. No wait will report it, so it is read from /proc.
 */
#pragma once

#include "profile/profile.h"

struct bf_ledger;

/* `processes` holds struct bf_process. */
struct bf_ledger *bf_ledger_new(const GArray *processes);
void bf_ledger_free(struct bf_ledger *ledger); /* accepts NULL */
/* `alive` is a set of process ids. Those that are not in the ledger yet have started since it was opened. */
void bf_ledger_poll(struct bf_ledger *ledger, GHashTable *alive);
/* Stores the CPU times, the page faults and the I/O, as of the last poll. */
void bf_ledger_finish(const struct bf_ledger *ledger, struct bf_profile *profile);
