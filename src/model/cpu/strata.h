/* strata.h: groups of windows that look alike, so that replaying one of each is nearly as good as replaying all. */
#pragma once

#include "model/cpu/code.h"

struct bf_strata {
    unsigned count;
    unsigned *representative; /* the window that is replayed for each stratum */
    unsigned *of_window;      /* the stratum of each window */
};

/* The choice depends on no board, so a board's estimate is the same whichever others are asked for. */
struct bf_strata bf_strata_of(const struct bf_trace *trace, const struct bf_decoded_code *code, unsigned most);
void bf_strata_clear(struct bf_strata *strata);
