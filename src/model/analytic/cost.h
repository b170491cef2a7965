/* cost.h: the cycles that a program of some character takes on a core, from the core's parameters alone. */
#pragma once

#include "model/analytic/fitted.h"
#include "model/memory_system.h"
#include "model/model.h"

struct bf_cost {
    double instructions;
    double cycles[BF_CAUSE_COUNT];
    double total_cycles;
    double dram_bytes;
};

struct bf_cost bf_cost_of(const struct bf_fitted *fitted, const struct bf_character *character,
                          const struct bf_core *core, const struct bf_memory_system *memory);
void bf_cost_add(struct bf_cost *sum, const struct bf_cost *cost, double times);
