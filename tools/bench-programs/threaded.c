/* threaded.c: four threads blur bands of one image, and meet at a barrier after each pass. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum { THREADS = 4, SIDE = 512, BAND = SIDE / THREADS, PASSES = 200 };

static uint8_t images[2][SIDE + 2][SIDE + 2];
static pthread_barrier_t barrier;

static void *blur(void *band)
{
    const int top = 1 + *(const int *)band * BAND;
    for (int pass = 0; pass < PASSES; pass++) {
        uint8_t(*from)[SIDE + 2] = images[pass % 2], (*to)[SIDE + 2] = images[1 - pass % 2];
        for (int y = top; y < top + BAND; y++)
            for (int x = 1; x <= SIDE; x++)
                to[y][x] = (from[y - 1][x] + from[y][x - 1] + from[y][x] + from[y][x + 1] + from[y + 1][x] + 2) / 5;
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    int bands[THREADS];
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++)
            images[0][y][x] = (uint8_t)(x ^ y);
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        bands[i] = i;
        if (pthread_create(&threads[i], NULL, blur, &bands[i]) != 0)
            return 1;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%d\n", images[0][SIDE / 2][SIDE / 2]);
    return 0;
}
