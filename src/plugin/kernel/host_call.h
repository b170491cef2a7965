/* host_call.h: a call that QEMU is making of the host for the program, and that may block.
 *
 * QEMU has already turned the program's structures into the host's. Results are as the kernel's: an error is negative.
 */
#pragma once

#include "plugin/board/waits.h"
#include "plugin/workarounds/diversions.h"

struct bf_host_call {
    struct bf_wait wait; /* first, so that an attempt can find the rest */
    struct bf_task *task;
    bf_safe_syscall_fn *original;
    int *pending;
    long number, arguments[6];
    long result;  /* of the latest attempt */
    void *detail; /* for the attempt */
};

/* Leaves it to the host, which may block. */
long bf_host_call_make(struct bf_host_call *call);
/* Makes it with other arguments, with which it does not block. */
long bf_host_call_try(const struct bf_host_call *call, const long *arguments);

/* How a signal ends a wait. */
enum bf_interruption { BF_INTERRUPTS, BF_MAY_RESTART };
/* Waits, and returns the result of the attempt that succeeds, or `on_timeout`. */
long bf_host_call_wait(struct bf_host_call *call, long on_timeout, enum bf_interruption interruption);
/* The result for a wait that a signal has ended. */
long bf_host_call_interrupted(const struct bf_host_call *call, enum bf_interruption interruption);

/* Each sets the wait's deadline, to none for NULL. False if the time is not valid, which the host is left to say. */
bool bf_host_call_set_timeout(struct bf_host_call *call, const struct timespec *timeout);
bool bf_host_call_set_deadline(struct bf_host_call *call, clockid_t clock, const struct timespec *deadline);
/* Stores what is left of a timeout, unless `left` is NULL. */
void bf_host_call_get_time_left(const struct bf_host_call *call, struct timespec *left);
/* Once the board has let a thread go, the host's clocks are behind or ahead of its own. Moves the deadline, if any. */
void bf_deadline_to_host(const struct bf_task *task, clockid_t clock, struct timespec *deadline);

/* Copies a mask of the kernel's size into one of the C library's. Returns that, or NULL for NULL. */
const sigset_t *bf_signal_mask_of(const void *mask, sigset_t *whole);
bool bf_timespec_is_valid(const struct timespec *time);
int64_t bf_nanoseconds_of(const struct timespec *time);
/* Whether it tells the time, and not how long something has worked. */
bool bf_clock_tells_time(clockid_t clock);
