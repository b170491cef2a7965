/* special KIND ROUNDS: a loop of plain code, of AES as a cipher or as a table's hash, or of 64-bit division. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#define AES_ROUND "aesenc %%xmm1, %%xmm0\n"
#define AES_KEYLESS "aesenc %%xmm0, %%xmm0\n"
#define AES_STATE "xmm0"
#else
#define AES_ROUND ".arch_extension crypto\naese v0.16b, v1.16b\naesmc v0.16b, v0.16b\n"
#define AES_KEYLESS AES_ROUND
#define AES_STATE "v0"
#endif

static volatile uint64_t divisor = 1000003;

static __attribute__((noinline, aligned(128))) void encrypt(long rounds)
{
    for (long i = 0; i < rounds; i++)
        __asm__ volatile(AES_ROUND AES_ROUND AES_ROUND AES_ROUND ::: AES_STATE);
}

static __attribute__((noinline, aligned(128))) void hash(long rounds)
{
    for (long i = 0; i < rounds; i++)
        __asm__ volatile(AES_KEYLESS AES_KEYLESS AES_KEYLESS ::: AES_STATE);
}

static __attribute__((noinline, aligned(128))) uint64_t divide(long rounds)
{
    uint64_t state = UINT64_MAX, by = divisor;
    for (long i = 0; i < rounds; i++)
        state = ~(state / by);
    return state;
}

static __attribute__((noinline, aligned(128))) uint32_t stir(int rounds)
{
    uint32_t state = 1;
    for (int i = 0; i < rounds; i++)
        for (int step = 0; step < 4; step++)
            state = (state ^ state >> 7) * 31 + 1;
    return state;
}

int main(int argc, char **argv)
{
    int rounds = argc == 3 ? atoi(argv[2]) : 0;
    if (rounds && !strcmp(argv[1], "aes"))
        encrypt(rounds);
    else if (rounds && !strcmp(argv[1], "hash"))
        hash(rounds);
    else if (rounds)
        divisor = strcmp(argv[1], "divide") ? stir(rounds) : divide(rounds);
    return rounds == 0;
}
