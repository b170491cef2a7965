/* two_loops SUMS QUOTIENTS MIB: two loops of known length, in two functions, after touching that much memory. */
#include <stdlib.h>

#ifndef SUM_SYMBOL
#define SUM_SYMBOL "_ZN5audio3sumEl"
#endif

long sum(long steps) __asm__(SUM_SYMBOL);

__attribute__((noinline)) long sum(long steps)
{
    long total = 0;
    for (long i = 0; i < steps; i++) {
        total += i;
        __asm__ volatile("" : "+r"(total));
    }
    return total;
}

/* Each division waits for the last, which takes a dozen cycles or more on any core. */
__attribute__((noinline)) double divide(long steps)
{
    double value = 3;
    for (long i = 0; i < steps; i++)
        value = 7 / value;
    return value;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    size_t bytes = (size_t)atol(argv[3]) << 20;
    volatile char *memory = malloc(bytes + 1);
    for (size_t at = 0; memory && at < bytes; at += 4096)
        memory[at] = 1;
    int failed = sum(atol(argv[1])) == -1 || divide(atol(argv[2])) == 0;
    free((void *)memory);
    return failed;
}
