/* wording.h: what the model says of traces and boards. Each warning gives a cause and a next step. */
#pragma once

#include "model/model.h"

void bf_warn_no_such_userland(GPtrArray *warnings, enum bf_isa userland);
void bf_warn_rebuilt(GPtrArray *warnings, enum bf_isa recorded, enum bf_isa userland);
void bf_warn_unlike_code(GPtrArray *warnings, enum bf_isa userland);
void bf_warn_borrowed_memory(GPtrArray *warnings, const struct bf_cluster *cluster);
