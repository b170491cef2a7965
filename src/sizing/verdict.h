/* verdict.h: what one estimate means for someone with a deadline. */
#pragma once

#include "model/model.h"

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

struct bf_requirement {
    double deadline_seconds; /* may be unknown */
    double margin;           /* the fraction of the deadline that is kept in reserve */
};

/* Each figure may be unknown. */
struct bf_fit {
    struct bf_estimate estimate;
    double mips, required_mips, headroom;
    double ram_bytes; /* the smallest of the board's RAM options that holds the program */
    enum bf_verdict verdict;
};

/* Takes over `estimate`, and adds to its warnings. */
struct bf_fit bf_fit_judge(struct bf_estimate estimate, const struct bf_profile *profile,
                           const struct bf_requirement *requirement);
