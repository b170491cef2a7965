/* stopwatch.h: times a benchmark by the CPU time that it is given. */
#pragma once

/* The CPU time of the calling thread. */
double bf_thread_seconds(void);
/* Lowers `best_seconds`, which starts unknown, to the CPU time since `start`. */
void bf_keep_best(double *best_seconds, double start);
