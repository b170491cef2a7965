#include "model/analytic/fitted.h"

#include <math.h>

const struct bf_fitted bf_fitted = {
#define FITTED(field, value) .field = (value),
#include "model/analytic/fitted.inc"
};

const struct bf_fitted_userland *bf_fitted_userland(const struct bf_fitted *fitted, enum bf_isa userland)
{
    return userland == BF_ISA_ARM ? &fitted->armhf : &fitted->arm64;
}
