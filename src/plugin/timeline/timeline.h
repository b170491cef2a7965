/* timeline.h: what a program's threads do besides executing instructions: kernel work, sleeping, and waiting for each
 * other or for the world outside. docs/threads.md has the rules. */
#pragma once

#include "plugin/syscalls.h"
#include "plugin/thread.h"
#include "plugin/timeline/marks.h"

struct bf_timeline; /* of a process */
struct bf_strand;   /* of a thread, which alone may use it */

/* There is one in a process, and it lasts as long. */
struct bf_timeline *bf_timeline_new(struct bf_arena *arena, const struct bf_guest *guest,
                                    struct bf_process_record *process);
/* `vector` is the address of the program's auxiliary vector. */
void bf_timeline_add_image(struct bf_timeline *timeline, uint64_t vector);

struct bf_strand *bf_strand_new(struct bf_timeline *timeline, const struct bf_live_thread *thread);
void bf_strand_free(struct bf_strand *strand);
/* In the child of a fork, once `process` and `thread` have their new records. */
void bf_strand_fork(struct bf_strand *strand, struct bf_process_record *process, const struct bf_live_thread *thread);

/* `offset` is how far into the thread's next block the mark is. */
void bf_strand_mark(struct bf_strand *strand, enum bf_mark mark, unsigned offset);
/* Whether a region has begun or ended since the last call. */
bool bf_strand_notices_turn(struct bf_strand *strand);
/* Once `thread` has a new record for the region. */
void bf_strand_carry_on(struct bf_strand *strand, const struct bf_live_thread *thread);
/* After its thread has done the same. */
void bf_strand_pause(struct bf_strand *strand);
void bf_strand_resume(struct bf_strand *strand);

void bf_strand_call(struct bf_strand *strand, const struct bf_system_call *call);
void bf_strand_return(struct bf_strand *strand, const struct bf_system_call *call, int64_t result);
/* To be called now and then while the thread computes, since it may be killed before its next system call.
 * Returns the thread's position before which there is no need to call again. */
uint64_t bf_strand_tick(struct bf_strand *strand);
