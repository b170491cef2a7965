/* control_loop CYCLES: holds a simulated rod at a temperature, 20 times a second. Every tenth cycle it also looks
 * ahead, which is four times the work. */
#include <boardfit.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CELLS = 1000, STEPS = 100, PERIOD_NANOSECONDS = 50000000, SECOND = 1000000000 };

struct rod {
    float degrees[CELLS];
};

static void conduct(struct rod *rod, float heating, int steps)
{
    for (int step = 0; step < steps; step++) {
        rod->degrees[0] += heating;
        for (int i = 1; i < CELLS - 1; i++)
            rod->degrees[i] += 0.2F * (rod->degrees[i - 1] - 2 * rod->degrees[i] + rod->degrees[i + 1]);
    }
}

int main(int argc, char **argv)
{
    long cycles = argc > 1 ? strtol(argv[1], NULL, 10) : 40;
    struct rod rod;
    for (int i = 0; i < CELLS; i++)
        rod.degrees[i] = 20;
    float heating = 0.01F;
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    for (long cycle = 1; cycle <= cycles; cycle++) {
        BOARDFIT_ITERATION_BEGIN();
        conduct(&rod, heating, STEPS);
        if (cycle % 10 == 0) {
            struct rod future = rod;
            conduct(&future, 0, 4 * STEPS);
            heating = (60 - future.degrees[1]) / (20 * STEPS);
        }
        BOARDFIT_ITERATION_END();
        next.tv_nsec += PERIOD_NANOSECONDS;
        next.tv_sec += next.tv_nsec / SECOND;
        next.tv_nsec %= SECOND;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
    }
    printf("%.1f degrees after %ld cycles\n", rod.degrees[1], cycles);
    return 0;
}
