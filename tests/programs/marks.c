/* marks.c: marks regions and iterations of known sizes. */
#include "modes.h"

static pthread_barrier_t barrier;

MODE(worker)
{
    work(number);
}

MODE(equal)
{
    in_threads(4, worker);
}

MODE(region)
{
    worker();
    BOARDFIT_BEGIN();
    work(2);
    BOARDFIT_END();
    worker();
}

MODE(threaded_region)
{
    equal();
    BOARDFIT_BEGIN();
    equal();
    BOARDFIT_END();
    worker();
}

MODE(regions_in_a_loop)
{
    for (int i = 0; i < 3; i++)
        region();
}

/* Each pass has a unit of work, a sleep, 1 MiB of page faults and 50 system calls inside its region, and as much
 * outside. */
MODE(mixed_regions)
{
    number = 1;
    for (int i = 0; i < 20; i++) {
        if (i % 2)
            BOARDFIT_BEGIN();
        worker();
        sleep_for(10 * MILLISECOND);
        touch();
        for (int call = 0; call < 48; call++)
            syscall(SYS_getppid);
        if (i % 2)
            BOARDFIT_END();
    }
}

MODE(regions_in_turn)
{
    for (int i = 0; i < 4; i++) {
        start(region);
        join();
    }
}

static void overlapping_region(void)
{
    BOARDFIT_BEGIN();
    pthread_barrier_wait(&barrier);
    worker();
    BOARDFIT_END();
}

MODE(overlapping_regions)
{
    pthread_barrier_init(&barrier, NULL, 4);
    in_threads(4, overlapping_region);
}

static void serve_rounds(void)
{
    for (int i = 0; i < 10; i++) {
        pthread_barrier_wait(&barrier);
        worker();
        pthread_barrier_wait(&barrier);
    }
}

/* Every other round of a pool of four threads is a region. */
MODE(pool_regions)
{
    pthread_barrier_init(&barrier, NULL, 5);
    for (int i = 0; i < 4; i++)
        start(serve_rounds);
    for (int i = 0; i < 10; i++) {
        if (i % 2)
            BOARDFIT_BEGIN();
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
        if (i % 2)
            BOARDFIT_END();
    }
    join();
}

MODE(brief_regions)
{
    for (int i = 0; i < 2000; i++) {
        BOARDFIT_BEGIN();
        work(0.001);
        BOARDFIT_END();
        work(0.003);
    }
}

MODE(branchless_regions)
{
    for (int i = 0; i < 100; i++) {
        BOARDFIT_BEGIN();
        __asm__ volatile(".rept 50\nnop\n.endr");
        BOARDFIT_END();
        work(0.001);
    }
}

/* Of 200 iterations, one does ten times the work of most, and two do four times. */
MODE(iterations)
{
    BOARDFIT_BEGIN();
    for (int i = 0; i < 200; i++) {
        BOARDFIT_ITERATION_BEGIN();
        work(i == 70 ? 0.5 : i % 100 == 9 ? 0.2 : 0.05);
        BOARDFIT_ITERATION_END();
        work(0.01);
    }
}

MODE(parallel_iterations)
{
    for (int i = 0; i < 5; i++) {
        BOARDFIT_ITERATION_BEGIN();
        equal();
    }
    BOARDFIT_ITERATION_END();
}

/* Each iteration has a unit of work and a sleep of 3 ms, and 7 ms pass before the next. */
MODE(waiting_iterations)
{
    for (int i = 0; i < 10; i++) {
        BOARDFIT_ITERATION_BEGIN();
        work(0.5);
        sleep_for(3 * MILLISECOND);
        work(0.5);
        BOARDFIT_ITERATION_END();
        sleep_for(7 * MILLISECOND);
    }
}

/* Each has a unit of work, and no end mark before its sleep until the next tick. */
MODE(open_iterations)
{
    int64_t next = now();
    for (int i = 0; i < 10; i++) {
        BOARDFIT_ITERATION_BEGIN();
        work(1);
        sleep_until(next += 10 * MILLISECOND);
    }
}

enum { LINES = 1 << 18, WORDS_PER_LINE = 16 };
static uint32_t links[LINES][WORDS_PER_LINE];

/* All iterations run the same instructions, but every twentieth roams over 16 MiB and the others over one line. */
MODE(rare_misses)
{
    for (uint32_t i = 0; i < LINES; i++) {
        links[i][0] = (i * 1664525 + 1013904223) % LINES;
        links[i][1] = i;
    }
    uint32_t at = 0;
    for (int i = 0; i < 100; i++) {
        const int word = i % 20 != 19;
        BOARDFIT_ITERATION_BEGIN();
        for (int step = 0; step < 50000; step++)
            at = ((volatile uint32_t *)links[at])[word];
        BOARDFIT_ITERATION_END();
    }
}

/* Of `number` short iterations, one in the middle is a hundred times as long. */
MODE(many_iterations)
{
    for (long i = 0; i < number; i++) {
        BOARDFIT_ITERATION_BEGIN();
        work(i == number / 2 ? 0.2 : 0.002);
        BOARDFIT_ITERATION_END();
    }
}
