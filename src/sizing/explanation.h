/* explanation.h: where one board's time goes, and what would shorten it. */
#pragma once

#include "sizing/functions.h"
#include "sizing/verdict.h"

enum bf_change { BF_CHANGE_CLOCK, BF_CHANGE_CORES, BF_CHANGE_64_BIT, BF_CHANGE_MEMORY, BF_CHANGE_COUNT };
/* The names in JSON. */
extern const char *const bf_change_names[BF_CHANGE_COUNT];

struct bf_thread_time {
    unsigned thread, process;
    double seconds; /* of CPU time, the kernel's included */
};

struct bf_explanation {
    GArray *functions; /* struct bf_function_time, slowest first; NULL without a trace */
    GArray *threads;   /* struct bf_thread_time, the same */
    /* The judged time with a clock a quarter faster, twice the cores, a 64-bit system, or memory twice as fast.
     * Unknown where the board cannot have that, or has it. */
    double changed_seconds[BF_CHANGE_COUNT];
    bool is_64_bit; /* already */
};

/* The fit's board must be able to run the program. */
struct bf_explanation *bf_explanation_new(struct bf_model *model, const struct bf_profile *profile,
                                          const struct bf_fit *fit, const struct bf_requirement *requirement);
void bf_explanation_free(struct bf_explanation *explanation); /* accepts NULL */
