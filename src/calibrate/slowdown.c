#include "calibrate/calibrate.h"
#include "calibrate/work/work.h"

#include <math.h>
#include <time.h>

/* A neighbour slows these about as much as it does most programs, and the other kinds more. */
static const enum bf_work probes[] = {BF_WORK_INTEGER, BF_WORK_BRANCHY};
enum { UNITS = 2 };

double bf_calibrate_slowdown(const struct bf_host *host)
{
    const size_t count = G_N_ELEMENTS(probes);
    double product = 1;
    for (size_t i = 0; i < count; i++) {
        const struct bf_workload *workload = bf_workloads[probes[i]];
        g_autofree void *state = g_malloc0(workload->state_bytes);
        workload->prepare(state);
        /* The first unit warms the caches and the predictor, as calibration does. */
        workload->run(state);
        clock_t start = clock();
        for (int unit = 0; unit < UNITS; unit++)
            workload->run(state);
        product *= (double)(clock() - start) / CLOCKS_PER_SEC / UNITS / host->work_seconds[probes[i]];
    }
    return product > 0 ? pow(product, 1.0 / (double)count) : 1;
}
