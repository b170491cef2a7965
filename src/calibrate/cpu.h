/* cpu.h: what Linux says of a machine's CPU. `root` holds proc/ and sys/, and is "" for this machine. */
#pragma once

#include "profile/host.h"

enum { BF_MOST_CACHES = 8 };

/* Fills in `cpu` and `last_level_cache_bytes`. Returns a text that differs for another model of CPU; free it with
 * g_free. */
char *bf_cpu_describe(const char *root, struct bf_host *host);
