/* answering.h: what the fuzzers do with whatever a parser accepts. */
#pragma once

#include "boards/catalog.h"
#include "profile/profile.h"

/* The shipped boards, never the user's. It also makes GLib's warnings fatal. */
struct bf_catalog *fuzz_catalog(void);
/* An answer costs as much as many parses, so each input takes only some of the paths, by lot. The same input always
 * draws the same lots, so that a finding can be repeated. */
GRand *fuzz_lots(const uint8_t *data, size_t size);
bool fuzz_one_in(GRand *lots, int count);
/* Estimates the profile on one target, checks that the figures are sound, and writes them in one format. */
void fuzz_answer(const struct bf_profile *profile, const struct bf_catalog *catalog, struct bf_target target,
                 GRand *lots);
/* The same, on a 32-bit in-order board or on a 64-bit big.LITTLE one. */
void fuzz_answer_on_a_board(const struct bf_profile *profile, GRand *lots);
/* A second's work, as counters would give it. */
const struct bf_profile *fuzz_plain_profile(void);
