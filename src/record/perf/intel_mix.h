/* intel_mix.h: Intel's events for arithmetic count an FMA twice, and some leave integer SIMD out. */
#pragma once

#include "profile/profile.h"

/* `floats_alone` if the count of SIMD is of floating point alone. */
void bf_intel_mix_correct(struct bf_profile *profile, bool floats_alone);
