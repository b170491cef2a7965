/* figure.h: a figure that may be unknown is a double, and unknown is NaN, so that it cannot pass for 0. */
#pragma once

#include <math.h>
#include <stdbool.h>

#define BF_UNKNOWN ((double)NAN)

enum { BF_KIB = 1 << 10, BF_MIB = 1 << 20, BF_MILLION = 1000 * 1000 };

static inline bool bf_known(double figure)
{
    return !isnan(figure);
}

static inline double bf_known_or(double figure, double otherwise)
{
    return bf_known(figure) ? figure : otherwise;
}
