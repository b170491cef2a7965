/* cost.h: the cycles that work with given event rates takes on a core, by formula. */
#pragma once

#include "model/analytic/fitted.h"
#include "model/cpu/cause.h"
#include "model/memory/memory_system.h"

struct bf_cost bf_cost_of(const struct bf_fitted *fitted, const struct bf_event_rates *rates,
                          const struct bf_core *core, const struct bf_memory_system *memory);
void bf_cost_add(struct bf_cost *sum, const struct bf_cost *cost, double times);
/* The same instructions, taking `factor` times as long. */
struct bf_cost bf_cost_scaled(struct bf_cost cost, double factor);
