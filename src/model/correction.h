/* correction.h: corrects estimates by times from real boards. The model's errors on two boards go together the more
 * alike the boards are, so this is a Gaussian process over the logarithm of the error. */
#pragma once

#include "model/estimate.h"
#include "model/evidence.h"

struct bf_corrector;

struct bf_corrector *bf_corrector_new(enum bf_evidence_kind kind);
void bf_corrector_free(struct bf_corrector *corrector);

/* The board of the uncorrected `estimate` took `seconds`; unless `exact`, a board like it did. */
void bf_corrector_add(struct bf_corrector *corrector, const struct bf_estimate *estimate, double seconds, bool exact);
/* Changes the times and the range of an uncorrected estimate. Does nothing if there is no measurement. */
void bf_corrector_apply(const struct bf_corrector *corrector, struct bf_estimate *estimate);
