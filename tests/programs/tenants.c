/* tenants.c: programs that are to share a board. */
#include "modes.h"

/* Twenty marked cycles of 10 ms. */
MODE(loop)
{
    int64_t next = now();
    for (int i = 0; i < 20; i++) {
        BOARDFIT_ITERATION_BEGIN();
        work(number);
        BOARDFIT_ITERATION_END();
        sleep_until(next += 10 * MILLISECOND);
    }
}

MODE(batch)
{
    work(number);
}

MODE(fails)
{
    work(number);
    exit(3);
}
