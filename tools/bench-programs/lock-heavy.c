/* lock-heavy.c: four threads count hashes in one table, and take its mutex every few hundred instructions. */
#include <pthread.h>
#include <stdint.h>

enum { THREADS = 4, KEYS = 250000, ROUNDS = 50, BUCKETS = 1024 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint32_t counts[BUCKETS];

static void *count(void *seed)
{
    uint32_t hash = *(const uint32_t *)seed;
    for (int key = 0; key < KEYS; key++) {
        for (int round = 0; round < ROUNDS; round++)
            hash = (hash ^ hash >> 15) * 2654435761U + 1;
        pthread_mutex_lock(&mutex);
        counts[hash % BUCKETS]++;
        pthread_mutex_unlock(&mutex);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    uint32_t seeds[THREADS], total = 0;
    for (int i = 0; i < THREADS; i++) {
        seeds[i] = i;
        if (pthread_create(&threads[i], NULL, count, &seeds[i]) != 0)
            return 1;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < BUCKETS; i++)
        total += counts[i];
    return total != THREADS * KEYS;
}
