#include "calibrate/measure.h"

#include "calibrate/work/work.h"
#include "util/figure.h"

#include <glib.h>
#include <time.h>

/* Long enough for a governor to raise the clock. */
#define BUDGET_SECONDS 1.0
enum { LEAST_ROUNDS = 2, REPEATS = 2 };

double bf_thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Other programs can only slow a repeat down, so the fastest is the truest. One too short for the clock is void. */
void bf_keep_best(double *best_seconds, double start)
{
    double seconds = bf_thread_seconds() - start;
    if (seconds > 0)
        *best_seconds = fmin(*best_seconds, seconds);
}

/* The kinds take turns, so that a busy spell cannot cover all the repeats of one. */
void bf_measure_speed(struct bf_host *host)
{
    void *states[BF_WORK_COUNT];
    double chain_seconds = BF_UNKNOWN;
    for (int work = 0; work < BF_WORK_COUNT; work++) {
        states[work] = g_malloc0(bf_workloads[work]->state_bytes);
        bf_workloads[work]->prepare(states[work]);
        host->work_seconds[work] = BF_UNKNOWN;
    }
    double end = bf_thread_seconds() + BUDGET_SECONDS;
    for (int round = 0; round < LEAST_ROUNDS || bf_thread_seconds() < end; round++) {
        for (int work = 0; work < BF_WORK_COUNT; work++) {
            for (int repeat = 0; repeat < REPEATS; repeat++) {
                double start = bf_thread_seconds();
                bf_workloads[work]->run(states[work]);
                bf_keep_best(&host->work_seconds[work], start);
            }
        }
        double start = bf_thread_seconds();
        bf_work_chain();
        bf_keep_best(&chain_seconds, start);
    }
    host->mhz = round(1e-6 * BF_CHAIN_STEPS / chain_seconds);
    for (int work = 0; work < BF_WORK_COUNT; work++)
        g_free(states[work]);
}
