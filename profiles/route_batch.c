/* route_batch [ROUTES [THREADS]]: finds the cheapest routes across a map with Dijkstra's algorithm, in parallel. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 512, CELLS = SIDE * SIDE, MOST_THREADS = 64 };

struct entry {
    uint32_t cost, cell;
};

/* Entering a cell costs the same from every side, so no cell is queued twice. */
struct search {
    unsigned char seen[CELLS];
    struct entry heap[CELLS];
    uint32_t queued;
    unsigned long long total_cost;
};

static uint8_t terrain[CELLS];
static atomic_long routes_left;

static uint32_t scramble(uint32_t value)
{
    value = (value ^ value >> 15) * 0x2c1b3c6dU;
    value = (value ^ value >> 12) * 0x297a2d39U;
    return value ^ value >> 15;
}

static void reach(struct search *search, uint32_t cell, uint32_t cost_so_far)
{
    if (search->seen[cell])
        return;
    search->seen[cell] = 1;
    struct entry entry = {cost_so_far + terrain[cell], cell};
    uint32_t at = search->queued++;
    for (; at > 0 && search->heap[(at - 1) / 2].cost > entry.cost; at = (at - 1) / 2)
        search->heap[at] = search->heap[(at - 1) / 2];
    search->heap[at] = entry;
}

static struct entry take_cheapest(struct search *search)
{
    struct entry *heap = search->heap, cheapest = heap[0], last = heap[--search->queued];
    uint32_t at = 0;
    for (uint32_t child = 1; child < search->queued; at = child, child = 2 * at + 1) {
        child += child + 1 < search->queued && heap[child + 1].cost < heap[child].cost;
        if (heap[child].cost >= last.cost)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return cheapest;
}

static uint32_t route_cost(struct search *search, uint32_t from, uint32_t to)
{
    memset(search->seen, 0, sizeof search->seen);
    search->queued = 0;
    reach(search, from, 0);
    for (;;) {
        struct entry here = take_cheapest(search);
        if (here.cell == to)
            return here.cost;
        if (here.cell % SIDE > 0)
            reach(search, here.cell - 1, here.cost);
        if (here.cell % SIDE < SIDE - 1)
            reach(search, here.cell + 1, here.cost);
        if (here.cell >= SIDE)
            reach(search, here.cell - SIDE, here.cost);
        if (here.cell < CELLS - SIDE)
            reach(search, here.cell + SIDE, here.cost);
    }
}

static void *work(void *argument)
{
    struct search *search = argument;
    for (long route; (route = atomic_fetch_sub(&routes_left, 1)) > 0;)
        search->total_cost += route_cost(search, scramble(2 * route) % CELLS, scramble(2 * route + 1) % CELLS);
    return NULL;
}

int main(int argc, char **argv)
{
    static struct search searches[MOST_THREADS];
    long routes = argc > 1 ? strtol(argv[1], NULL, 10) : 32, threads = argc > 2 ? strtol(argv[2], NULL, 10) : 4;
    if (routes < 1 || routes > 1000000 || threads < 1 || threads > MOST_THREADS) {
        fputs("usage: route_batch [ROUTES [THREADS]], with up to 1000000 routes and 64 threads\n", stderr);
        return 2;
    }
    for (uint32_t cell = 0; cell < CELLS; cell++)
        terrain[cell] = (uint8_t)(1 + scramble(cell) % 200);
    routes_left = routes;
    pthread_t workers[MOST_THREADS];
    for (long i = 0; i < threads; i++) {
        if (pthread_create(&workers[i], NULL, work, &searches[i]) != 0) {
            fputs("route_batch: cannot start a thread; ask for fewer\n", stderr);
            return 1;
        }
    }
    unsigned long long total_cost = 0;
    for (long i = 0; i < threads; i++) {
        pthread_join(workers[i], NULL);
        total_cost += searches[i].total_cost;
    }
    printf("%ld routes cost %llu in all\n", routes, total_cost);
    return 0;
}
