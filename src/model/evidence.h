/* evidence.h: the one account of what an estimate rests on, and of what would narrow it most. */
#pragma once

#include "model/analytic/source.h"
#include "model/model.h"

enum bf_evidence_kind {
    BF_EVIDENCE_ARM_TRACE,
    BF_EVIDENCE_TRANSLATED_TRACE,
    BF_EVIDENCE_COUNTERS,
    BF_EVIDENCE_TIME,
    BF_EVIDENCE_KIND_COUNT
};

struct bf_account {
    enum bf_evidence_kind kind;
    GString *description;
    char *next_step;
    GArray *measurements; /* struct bf_measurement */
};

/* `source` is NULL if the estimates come from the profile's trace. */
struct bf_account bf_account_new(const struct bf_profile *profile, const struct bf_source *source);
void bf_account_clear(struct bf_account *account);

/* Warns if `seconds` is so far from the uncorrected `estimate` that it may be of other work. */
void bf_account_add_measurement(struct bf_account *account, const struct bf_estimate *estimate, double seconds,
                                GPtrArray *warnings);
/* Notes a correction that was measured for another profile. */
void bf_account_add_borrowed(struct bf_account *account, const struct bf_estimate *estimate);
struct bf_evidence bf_account_evidence(const struct bf_account *account);
