/* chase BYTES STEPS CHAINS: follows one or two random cycles of pointers through a buffer, a pointer to each line. */
#include <stdint.h>
#include <stdlib.h>

struct line {
    struct line *next;
    char padding[64 - sizeof(void *)];
};

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    size_t count = strtoul(argv[1], NULL, 10) / sizeof(struct line), steps = strtoul(argv[2], NULL, 10);
    struct line *lines = count ? aligned_alloc(sizeof *lines, count * sizeof *lines) : NULL;
    if (!lines)
        return 2;
    /* Putting each line after a random earlier one makes a single cycle. */
    uint32_t random = 1;
    lines[0].next = lines;
    for (size_t i = 1; i < count; i++) {
        random = random * 1664525 + 1013904223;
        struct line *earlier = &lines[(uint64_t)random * i >> 32];
        lines[i].next = earlier->next;
        earlier->next = &lines[i];
    }
    struct line *first = lines, *second = &lines[count / 2];
    if (argv[3][0] == '1')
        for (size_t step = 0; step < steps; step++)
            first = first->next;
    else
        for (size_t step = 0; step < steps; step++) {
            first = first->next;
            second = second->next;
        }
    int lost = !first || !second;
    free(lines);
    return lost;
}
