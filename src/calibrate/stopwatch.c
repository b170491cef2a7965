#include "calibrate/stopwatch.h"

#include <math.h>
#include <time.h>

double bf_thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Other programs can only slow a repeat, so the fastest is kept. One too short for the clock to show is ignored. */
void bf_keep_best(double *best_seconds, double start)
{
    double seconds = bf_thread_seconds() - start;
    if (seconds > 0)
        *best_seconds = fmin(*best_seconds, seconds);
}
