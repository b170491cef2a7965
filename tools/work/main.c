/* Runs units of one kind of calibration work, to be traced or timed, and prints its checksum. With 0 units it only sets
 * up, so the difference between two runs is the work alone. */
#include "calibrate/work/work.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int run(const struct bf_workload *workload, long units)
{
    void *state = calloc(1, workload->state_bytes);
    if (!state) {
        perror("work");
        return 2;
    }
    workload->prepare(state);
    uint32_t checksum = 0;
    for (long unit = 0; unit < units; unit++)
        checksum = workload->run(state);
    free(state);
    printf("%" PRIu32 "\n", checksum);
    return 0;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long units = argc == 3 ? strtol(argv[2], &end, 10) : -1;
    for (int work = 0; units >= 0 && end != argv[2] && !*end && work < BF_WORK_COUNT; work++)
        if (strcmp(argv[1], bf_work_names[work]) == 0)
            return run(bf_workloads[work], units);
    fputs("usage: work KIND UNITS\nKIND is one of:", stderr);
    for (int work = 0; work < BF_WORK_COUNT; work++)
        fprintf(stderr, " %s", bf_work_names[work]);
    fputs("\n", stderr);
    return 2;
}
