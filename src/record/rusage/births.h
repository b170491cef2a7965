/* births.h: the kernel's notice of each thread and process that a command starts, however short its life. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct bf_births;

/* Follows `pid` and its descendants from its next exec. NULL if perf_event_open is not allowed. */
struct bf_births *bf_births_open(pid_t pid);
void bf_births_close(struct bf_births *births); /* accepts NULL */
/* Reports the births since the last call. Returns false if the kernel had to drop some. */
bool bf_births_read(struct bf_births *births, void (*born)(pid_t process, pid_t thread, void *context), void *context);
