/* unportable KIND: work that costs one instruction set far more than another, and look-alikes that do not. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* NOLINTNEXTLINE(clang-diagnostic-unknown-attributes): GCC alone builds this */
#define KIND __attribute__((noipa)) static int

enum { ROUNDS = 100000, SIZE = 4096 };
static volatile uint64_t divisor = 977, sink;
uint8_t left[SIZE], right[SIZE];
float samples[SIZE];

KIND hashes(void)
{
    uint64_t hash = 1, by = divisor;
    for (int i = 0; i < ROUNDS; i++) {
        hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15;
        left[hash % by]++;
    }
    return 0;
}

KIND residues(void)
{
    uint64_t power = 3;
    for (int i = 0; i < ROUNDS; i++)
        sink = power = power * power % 998244353 + 2;
    return 0;
}

KIND times(void)
{
    static volatile int64_t now = -1234567890123456789;
    for (int i = 0; i < ROUNDS; i++)
        sink = (now += 987654321987) / 60000000;
    return 0;
}

KIND buckets(void)
{
    static volatile size_t key = 1000;
    size_t by = divisor;
    for (int i = 0; i < ROUNDS; i++)
        left[(key += 7) % by]++;
    return 0;
}

KIND differences(void)
{
    static char records[100][24], (*volatile first)[24] = records, (*volatile last)[24] = records + 99;
    for (int i = 0; i < 10 * ROUNDS; i++)
        sink = last - first;
    return 0;
}

KIND quads(void)
{
    static volatile double step = 0.37;
    long double sum = 0;
    for (int i = 0; i < ROUNDS; i++)
        sum = sum * 0.999L + step;
    return sum < 0;
}

KIND rounding(void)
{
    static volatile float value = 123.456F;
    for (int i = 0; i < 5 * ROUNDS; i++)
        samples[i % SIZE] = nearbyintf(value) + fminf(roundf(value), 100);
    return 0;
}

KIND floors(void)
{
    static volatile double value = 123.456, whole;
    for (int i = 0; i < 5 * ROUNDS; i++)
        whole = floor(value);
    return whole < 0;
}

KIND brighten(int count)
{
#ifdef __SSE2__
    for (int i = 0; i < count; i += 16) {
        __m128i *at = (__m128i *)(left + i);
        _mm_storeu_si128(at, _mm_adds_epu8(_mm_loadu_si128(at), _mm_loadu_si128((__m128i *)(right + i))));
    }
#else
    for (int i = 0; i < count; i++)
        left[i] = left[i] + right[i] > 255 ? 255 : left[i] + right[i];
#endif
    return 0;
}

KIND intrinsics(void)
{
    for (int i = 0; i < 1000; i++)
        brighten(SIZE);
    return 0;
}

/* NOLINTNEXTLINE(clang-diagnostic-unknown-attributes): GCC alone builds this */
__attribute__((optimize("O3"))) KIND distance(void)
{
    int sum = 0;
    for (int i = 0; i < SIZE; i++)
        sum += abs(left[i] - right[i]);
    return sum;
}

KIND vectorized(void)
{
    for (int i = 0; i < 1000; i++)
        sink = distance();
    return 0;
}

KIND strings(void)
{
    static char *volatile text = (char *)left;
    memset(left, 'a', SIZE - 1);
    for (int i = 0; i < 5000; i++)
        sink = strlen(text) + !strchr(text, 'b');
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } kinds[] = {{"hashes", hashes},           {"residues", residues},     {"times", times},       {"buckets", buckets},
                 {"differences", differences}, {"quads", quads},           {"rounding", rounding}, {"floors", floors},
                 {"intrinsics", intrinsics},   {"vectorized", vectorized}, {"strings", strings}};
    for (size_t i = 0; argc == 2 && i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            return kinds[i].run();
    return 2;
}
