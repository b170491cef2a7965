#include "record/perf/intel_mix.h"

/* Of the instructions. Next to no floating-point SIMD says nothing of integer SIMD. */
#define LEAST_FLOAT_SIMD 0.01

void bf_intel_mix_correct(struct bf_profile *profile, bool floats_alone)
{
    double *mix = profile->mix, instructions = profile->figures[BF_FIGURE_INSTRUCTIONS];
    /* How many were FMAs is unknown, but there cannot have been more arithmetic than instructions. */
    double room = fmax(instructions - bf_known_or(profile->figures[BF_FIGURE_BRANCHES], 0), 0);
    double counted = bf_known_or(mix[BF_MIX_FLOAT], 0) + bf_known_or(mix[BF_MIX_SIMD], 0);
    if (instructions > 0 && counted > room) {
        mix[BF_MIX_FLOAT] = round(mix[BF_MIX_FLOAT] * fmax(room / counted, 0.5));
        mix[BF_MIX_SIMD] = round(mix[BF_MIX_SIMD] * fmax(room / counted, 0.5));
    }
    if (floats_alone && mix[BF_MIX_SIMD] < LEAST_FLOAT_SIMD * instructions)
        mix[BF_MIX_SIMD] = BF_UNKNOWN;
}
