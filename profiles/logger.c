/* logger SECONDS FILE: appends a line of readings to FILE 50 times a second, and syncs it after every fifth. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { CHANNELS = 32, LINES_PER_SECOND = 50, LINES_PER_SYNC = 5, SECOND = 1000000000 };

int main(int argc, char **argv)
{
    const char *path = argc > 2 ? argv[2] : "readings.csv";
    long lines = LINES_PER_SECOND * (argc > 1 ? strtol(argv[1], NULL, 10) : 4);
    FILE *log = fopen(path, "a");
    if (!log) {
        perror(path);
        return 1;
    }
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    for (long line = 1; line <= lines; line++) {
        fprintf(log, "%ld", line);
        for (int channel = 1; channel <= CHANNELS; channel++)
            fprintf(log, ",%.3f", 20 + sin((double)line / channel));
        fputc('\n', log);
        if (line % LINES_PER_SYNC == 0 && (fflush(log) != 0 || fsync(fileno(log)) != 0)) {
            perror(path);
            return 1;
        }
        next.tv_nsec += SECOND / LINES_PER_SECOND;
        next.tv_sec += next.tv_nsec / SECOND;
        next.tv_nsec %= SECOND;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
    }
    printf("%ld lines\n", lines);
    return fclose(log) != 0;
}
