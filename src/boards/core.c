#include "boards/core.h"

const char *const bf_basis_names[BF_BASIS_COUNT] = {[BF_BASIS_MEASURED] = "measured",
                                                    [BF_BASIS_PUBLISHED] = "published",
                                                    [BF_BASIS_FITTED] = "fitted",
                                                    [BF_BASIS_ASSUMED] = "assumed"};

#define NAME(id, name, low, high) name,
const char *const bf_core_parameter_names[BF_CORE_PARAMETER_COUNT] = {BF_CORE_PARAMETERS(NAME)};

#define BOUNDS(id, name, low, high) {low, high},
const struct bf_bounds bf_core_parameter_bounds[BF_CORE_PARAMETER_COUNT] = {BF_CORE_PARAMETERS(BOUNDS)};
