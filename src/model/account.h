#pragma once
#include "model/estimate.h"
#include "model/evidence.h"
struct bf_account {
    enum bf_evidence_kind kind;
    GString *description;
    char *next_step;
    GArray *measurements;
};
struct bf_account bf_account_new(const struct bf_profile *profile, const struct bf_source *source);
void bf_account_clear(struct bf_account *account);
void bf_account_add_measurement(struct bf_account *account, const struct bf_estimate *estimate, double seconds);
void bf_account_add_borrowed(struct bf_account *account, const struct bf_estimate *estimate);
