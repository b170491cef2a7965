/* simd.c: image filtering and motion search, a fixed-point correlation, and a matrix product, over about 300 KiB. */
#include "calibrate/work/random.h"
#include "calibrate/work/work.h"

enum { WIDTH = 320, HEIGHT = 240, BLOCK = 16, REACH = 2 };
enum { SAMPLES = 4096, TAPS = 64, ORDER = 96, PASSES = 4 };

struct simd_state {
    uint8_t image[HEIGHT][WIDTH], blurred[HEIGHT][WIDTH];
    int16_t samples[SAMPLES + TAPS], taps[TAPS];
    float left[ORDER][ORDER], right[ORDER][ORDER], product[ORDER][ORDER];
};

static void prepare(void *memory)
{
    struct simd_state *state = memory;
    uint32_t seed = 5;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            state->image[y][x] = (uint8_t)(x + 2 * y + next_random(&seed) % 32);
    for (int i = 0; i < SAMPLES + TAPS; i++)
        state->samples[i] = (int16_t)(8192 * next_float(&seed));
    for (int i = 0; i < TAPS; i++)
        state->taps[i] = (int16_t)(1024 * next_float(&seed));
    /* Small whole numbers, so that the product is exact however it is rounded. */
    for (int i = 0; i < ORDER * ORDER; i++) {
        state->left[i / ORDER][i % ORDER] = (float)(next_random(&seed) % 16);
        state->right[i / ORDER][i % ORDER] = (float)(next_random(&seed) % 16);
    }
}

static void blur(struct simd_state *state)
{
    for (int y = 1; y < HEIGHT - 1; y++) {
        uint16_t column[WIDTH];
        for (int x = 0; x < WIDTH; x++)
            column[x] = (uint16_t)(state->image[y - 1][x] + 2 * state->image[y][x] + state->image[y + 1][x]);
        for (int x = 1; x < WIDTH - 1; x++)
            state->blurred[y][x] = (uint8_t)((uint16_t)(column[x - 1] + 2 * column[x] + column[x + 1] + 8) >> 4);
    }
}

static int block_difference(const struct simd_state *state, int x, int y, int dx, int dy)
{
    int sum = 0;
    for (int row = y; row < y + BLOCK; row++) {
        const uint8_t *a = &state->image[row][x], *b = &state->blurred[row + dy][x + dx];
#pragma GCC unroll 1 /* unrolled first, it would not be vectorised */
        for (int i = 0; i < BLOCK; i++)
            sum += __builtin_abs(a[i] - b[i]);
    }
    return sum;
}

static int best_difference(const struct simd_state *state, int x, int y)
{
    int best = INT32_MAX;
    for (int dy = -REACH; dy <= REACH; dy++) {
        for (int dx = -REACH; dx <= REACH; dx++) {
            int difference = block_difference(state, x, y, dx, dy);
            best = difference < best ? difference : best;
        }
    }
    return best;
}

static uint32_t correlate(const struct simd_state *state)
{
    uint32_t checksum = 0;
    for (int i = 0; i < SAMPLES; i++) {
        int32_t sum = 0;
        for (int tap = 0; tap < TAPS; tap++)
            sum += state->samples[i + tap] * state->taps[tap];
        checksum = fold(checksum, (uint32_t)sum);
    }
    return checksum;
}

static uint32_t multiply(struct simd_state *state)
{
    uint32_t checksum = 0;
    for (int i = 0; i < ORDER; i++) {
        for (int j = 0; j < ORDER; j++)
            state->product[i][j] = 0;
        for (int k = 0; k < ORDER; k++)
            for (int j = 0; j < ORDER; j++)
                state->product[i][j] += state->left[i][k] * state->right[k][j];
        checksum = fold(checksum, (uint32_t)state->product[i][i]);
    }
    return checksum;
}

static uint32_t run(void *memory)
{
    struct simd_state *state = memory;
    uint32_t checksum = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        blur(state);
        for (int y = BLOCK; y < HEIGHT - BLOCK; y += BLOCK)
            for (int x = BLOCK; x < WIDTH - BLOCK; x += BLOCK)
                checksum = fold(checksum, (uint32_t)best_difference(state, x, y));
        checksum = fold(fold(checksum, correlate(state)), multiply(state));
    }
    return checksum;
}

const struct bf_workload bf_work_simd = {sizeof(struct simd_state), prepare, run};
