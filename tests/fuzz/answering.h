/* answering.h: what the fuzzers do with whatever a parser accepts. */
#pragma once

#include "boards/catalog.h"
#include "profile/profile.h"

/* The shipped boards, never the user's. It also makes GLib's warnings fatal. */
struct bf_catalog *fuzz_catalog(void);
/* Estimates the profile on one target, checks that the figures are sound, and writes them in every format. */
void fuzz_answer(const struct bf_profile *profile, const struct bf_catalog *catalog, struct bf_target target);
/* The same, on a 32-bit in-order board and on a 64-bit big.LITTLE one. */
void fuzz_answer_on_two_boards(const struct bf_profile *profile);
/* A second's work, as counters would give it. */
const struct bf_profile *fuzz_plain_profile(void);
