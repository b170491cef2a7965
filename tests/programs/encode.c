/* encode [FILE]: stands in for the user's program in the documented commands. It prints a checksum of the file. */
#include <stdio.h>

int main(int argc, char **argv)
{
    FILE *file = argc > 1 ? fopen(argv[1], "rb") : stdin;
    if (!file)
        return 1;
    unsigned sum = 0;
    for (int byte; (byte = getc(file)) != EOF;)
        sum = 31 * sum + (unsigned)byte;
    printf("%08x\n", sum);
    return fclose(file);
}
