/* image_edges [FRAMES]: draws grey 720p frames, blurs them, and counts the pixels on edges with a Sobel filter. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 1280, HEIGHT = 720, EDGE_STRENGTH = 96 };

static uint8_t frame[HEIGHT][WIDTH], blurred[HEIGHT][WIDTH];
static uint16_t rows[HEIGHT][WIDTH];

/* A moving chessboard, with the noise of a camera. */
static void draw(int time)
{
    static uint32_t noise = 1;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            noise = noise * 1664525U + 1013904223U;
            frame[y][x] = (uint8_t)((((x + 3 * time) ^ (y + time)) & 64 ? 170 : 50) + (noise >> 27));
        }
    }
}

/* A 5 x 5 binomial blur, along the rows and then down the columns. */
static void blur(void)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 2; x < WIDTH - 2; x++)
            rows[y][x] = (uint16_t)(frame[y][x - 2] + 4 * frame[y][x - 1] + 6 * frame[y][x] + 4 * frame[y][x + 1] +
                                    frame[y][x + 2]);
    for (int y = 2; y < HEIGHT - 2; y++)
        for (int x = 0; x < WIDTH; x++)
            blurred[y][x] = (uint8_t)((rows[y - 2][x] + 4 * rows[y - 1][x] + 6 * rows[y][x] + 4 * rows[y + 1][x] +
                                       rows[y + 2][x]) >>
                                      8);
}

static unsigned count_edges(void)
{
    unsigned edges = 0;
    for (int y = 3; y < HEIGHT - 3; y++) {
        const uint8_t *above = blurred[y - 1], *level = blurred[y], *below = blurred[y + 1];
        for (int x = 3; x < WIDTH - 3; x++) {
            int across = above[x + 1] - above[x - 1] + 2 * (level[x + 1] - level[x - 1]) + below[x + 1] - below[x - 1];
            int down = below[x - 1] - above[x - 1] + 2 * (below[x] - above[x]) + below[x + 1] - above[x + 1];
            edges += abs(across) + abs(down) > EDGE_STRENGTH;
        }
    }
    return edges;
}

int main(int argc, char **argv)
{
    long frames = argc > 1 ? strtol(argv[1], NULL, 10) : 10;
    if (frames < 1 || frames > 1000000) {
        fputs("usage: image_edges [FRAMES], from 1 to 1000000\n", stderr);
        return 2;
    }
    unsigned long long edges = 0;
    for (int time = 0; time < frames; time++) {
        draw(time);
        blur();
        edges += count_edges();
    }
    printf("%llu edge pixels in %ld frames\n", edges, frames);
    return 0;
}
