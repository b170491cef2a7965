#include "unit.h"

#include <math.h>

void check_near(double actual, double expected, double tolerance, const char *what, const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance * fabs(expected))
        return;
    print_error("%s is %g, not within %g%% of %g\n", what, actual, 100 * tolerance, expected);
    _fail(file, line);
}
