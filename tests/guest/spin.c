/* spin TURNS THREADS CHILDREN: the main thread, each other thread and each child run a loop of 4 instructions. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_THREADS = 16 };

static void *spin(void *turns)
{
    __asm__ volatile("1: nop; nop; subs %0, %0, #1; bne 1b" : "+r"(turns) : : "cc");
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    void *turns = (void *)strtol(argv[1], NULL, 10);
    long thread_count = strtol(argv[2], NULL, 10), children = strtol(argv[3], NULL, 10);
    for (long i = 0; i < children; i++)
        if (fork() == 0)
            execl(argv[0], argv[0], argv[1], "0", "0", NULL);
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, spin, turns);
    spin(turns);
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
