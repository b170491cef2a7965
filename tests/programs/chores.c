/* chores work|sleep [MILLIONS]: computes, or sleeps for 0.4 s. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned table[4096];

static unsigned work(long steps)
{
    unsigned state = 1;
    for (long step = 0; step < steps; step++) {
        state = state * 1664525 + 1013904223;
        table[state >> 20] += state & 0xFF;
    }
    return table[state >> 20];
}

int main(int argc, char **argv)
{
    const char *habit = argc > 1 ? argv[1] : "";
    if (strcmp(habit, "sleep") == 0)
        return usleep(400000);
    long millions = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    printf("%u\n", work(millions * 1000000));
    return 0;
}
