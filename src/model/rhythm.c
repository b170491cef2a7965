#include "model/rhythm.h"

struct bf_rhythm bf_rhythm_unknown(void)
{
    const struct bf_load_share share = {BF_UNKNOWN, BF_UNKNOWN};
    struct bf_rhythm rhythm = {
        .load = {.mean = share, .worst = share, .worst_stretch_seconds = BF_UNKNOWN},
        .pacing = {BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN},
        .iterations = {BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN}};
    for (int i = 0; i < BF_LOAD_STRETCHES; i++)
        rhythm.load.series[i] = share;
    return rhythm;
}
