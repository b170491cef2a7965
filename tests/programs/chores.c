/* chores work|sleep|write [MILLIONS]: computes; sleeps for 0.4 s; or writes 64 MB to the file out.bin. */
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

static int write_file(void)
{
    static char block[1000000];
    FILE *file = fopen("out.bin", "w");
    for (int i = 0; file && i < 64; i++) {
        rewind(file);
        fwrite(block, 1, sizeof block, file);
    }
    return !file || fclose(file);
}

int main(int argc, char **argv)
{
    const char *habit = argc > 1 ? argv[1] : "";
    if (strcmp(habit, "sleep") == 0)
        return usleep(400000);
    if (strcmp(habit, "write") == 0)
        return write_file();
    long millions = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    printf("%u\n", work(millions * 1000000));
    return 0;
}
