/* rebuild.h: from the micro-ops of one ARM userland to those of the same source built for the other. */
#pragma once

#include "arch/arch.h"
#include "arch/uop.h"

#include <glib.h>

/* Appends to `out` the translation of one decoded block, which it overwrites as it works. */
void bf_rebuild(struct bf_uop *block, unsigned count, enum bf_isa target, unsigned features, GArray *out);
