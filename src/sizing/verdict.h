/* verdict.h: what one estimate means for someone with a requirement. */
#pragma once

#include "sizing/requirement.h"

enum bf_verdict {
    BF_VERDICT_NONE, /* there is no deadline, and nothing stands in the way */
    BF_VERDICT_FITS,
    BF_VERDICT_MARGINAL,
    BF_VERDICT_TOO_SLOW,
    BF_VERDICT_OUT_OF_MEMORY,
    BF_VERDICT_CANNOT_RUN,
    BF_VERDICT_COUNT
};
/* Null for BF_VERDICT_NONE. */
extern const char *const bf_verdict_names[BF_VERDICT_COUNT];

/* Each figure may be unknown. */
struct bf_fit {
    struct bf_estimate estimate;
    struct bf_span span;
    enum bf_verdict verdict;
    char *reason; /* for the verdict; NULL with none */
    double headroom;
    double mips, required_mips;   /* of this program's instructions */
    double required_mhz;          /* that would leave no headroom; unknown if no clock is enough */
    double dmips, required_dmips; /* one core's datasheet rating, at its clock and at the required one */
    double realtime_factor, items_per_second;
    double ram_bytes; /* the smallest of the board's RAM options that holds the program and is allowed */

    /* These are the answer's to fill in. */
    double rank;                    /* 1 for the fastest */
    double max_instances;           /* how many copies fit at once */
    double max_instances_ram_bytes; /* the smallest option that holds that many */
    bool shown;                     /* among those that a table has room for */
    struct bf_explanation *explanation;
};

/* Takes over `estimate`, and adds to its warnings. Takes over `obstacle` too: NULL, or why the board cannot run it. */
struct bf_fit bf_fit_judge(struct bf_estimate estimate, char *obstacle, const struct bf_profile *profile,
                           const struct bf_requirement *requirement);
/* Frees all but the explanation. */
void bf_fit_clear(struct bf_fit *fit);
/* Whether something other than time stands in the way. */
bool bf_fit_is_ruled_out(const struct bf_fit *fit);
