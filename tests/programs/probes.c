/* probes.c: prints the seconds of each of calibrate's probes of the kernel, by its number. */
#define _GNU_SOURCE 1
#include "calibrate/kernel_probes.h"

#include <sched.h>
#include <stdio.h>

int main(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(0, &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        return 1;
    for (int group = 0; group < BF_GROUP_COUNT; group++)
        printf("%d %.12f\n", group, bf_kernel_probe_seconds(group, 0));
    return 0;
}
