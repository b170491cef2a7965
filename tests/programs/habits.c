/* habits NAME: one loop, whose use of memory or of branches is known from its source. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LINES = 8192, TURNS = 500000 };

static struct line {
    _Alignas(64) struct line *volatile next;
} lines[LINES] __attribute__((aligned(4096)));
static volatile uint32_t sink;
static uint32_t state = 1;

static uint32_t next_random(void)
{
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

/* Every line is visited once in each lap, in address order or (by Sattolo's shuffle) in no order. */
static void chase(int shuffled)
{
    for (int i = 0; i < LINES; i++)
        lines[i].next = &lines[shuffled ? i : (i + 1) % LINES];
    for (int i = LINES - 1; shuffled && i > 0; i--) {
        struct line *other = &lines[next_random() % i], *next = other->next;
        other->next = lines[i].next;
        lines[i].next = next;
    }
    struct line *line = lines;
    for (int i = 0; i < 4 * TURNS; i++)
        line = line->next;
}

__attribute__((noinline)) static void first(void)
{
    sink = 1;
}

__attribute__((noinline)) static void second(void)
{
    sink = 2;
}

/* One choice in each turn: by the toss of a coin, or the same way in three turns of four. */
static void choose(int tossed, int indirect)
{
    static void (*volatile const targets[])(void) = {first, second};
    for (uint32_t i = 0; i < TURNS; i++) {
        uint32_t bit = tossed ? next_random() >> 9 & 1 : (i & i >> 1 & 1);
        if (indirect)
            targets[bit]();
        else if (bit)
            first();
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    if (strstr(argv[1], "chase"))
        chase(strstr(argv[1], "random") != NULL);
    else
        choose(strstr(argv[1], "random") != NULL, strstr(argv[1], "call") != NULL);
    return 0;
}
