/* estimating.h: what `estimate`, `compare` and `run` share: from their options to a report and an exit status. */
#pragma once

#include "cli/options.h"
#include "sizing/answer.h"

struct bf_estimating {
    struct bf_catalog *catalog;
    GArray *targets;      /* struct bf_target, which the question borrows */
    GArray *measurements; /* struct bf_measurement, likewise */
    struct bf_question question;
    bool check;
};

/* Gives BF_ISA_UNKNOWN for a NULL name. */
int bf_estimating_read_userland(const char *name, enum bf_isa *userland, struct bf_error *err);

/* Checks every option of estimating, and needs no profile. Clear `estimating` even after a failure. */
int bf_estimating_prepare(struct bf_estimating *estimating, const struct bf_arguments *arguments, struct bf_error *err);
void bf_estimating_clear(struct bf_estimating *estimating);

/* BF_EXIT_DONE, or with --check perhaps BF_EXIT_DOES_NOT_FIT. */
int bf_estimating_status(const struct bf_estimating *estimating, const struct bf_answer *answer, struct bf_error *err);
/* Appends the report. Returns BF_EXIT_DONE, BF_EXIT_DOES_NOT_FIT or -1. */
int bf_estimating_report(const struct bf_estimating *estimating, const struct bf_profile *profile,
                         const struct bf_style *style, GString *out, struct bf_error *err);
