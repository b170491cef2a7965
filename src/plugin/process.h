/* process.h: the traced process: its threads, and the system calls by which it forks, execs and maps code. */
#pragma once

#include "plugin/guest.h"
#include "plugin/timeline/timeline.h"
#include "profile/shared/launch.h"

struct bf_live_process {
    struct bf_arena *arena;
    struct bf_run_record *run;
    struct bf_process_record *record;
    struct bf_guest guest; /* its base is known from the first translation on */
    struct bf_blocks *blocks;
    struct bf_timeline *timeline;
    _Atomic unsigned threads_alive;
    bool forked; /* to be set in a child as soon as it exists */
};

/* Fails only if there is no arena and none can be made. */
bool bf_live_process_start(struct bf_live_process *process, enum bf_isa isa,
                           const struct bf_plugin_arguments *arguments);
/* Hides from the auxiliary vector at `auxv` the CPU's features that the program is not to know of. */
void bf_live_process_hide_features(struct bf_live_process *process, uint64_t auxv);
/* Each of these is called by the thread concerned. */
void bf_live_process_add_thread(struct bf_live_process *process, struct bf_live_thread *thread);
void bf_live_process_end_thread(struct bf_live_process *process, struct bf_live_thread *thread);
/* While the thread computes, before it enters a block. */
void bf_live_process_tick(struct bf_live_process *process, struct bf_live_thread *thread);
/* Before it enters a block that has a mark, `offset` instructions in. */
void bf_live_process_mark(struct bf_live_process *process, struct bf_live_thread *thread, enum bf_mark mark,
                          unsigned offset);
/* Does not return from an exec that succeeds. */
void bf_live_process_call(struct bf_live_process *process, struct bf_live_thread *thread,
                          const struct bf_system_call *call);
/* A fork returns in both processes. In the child, `process` and `thread` then have new records. */
void bf_live_process_return(struct bf_live_process *process, struct bf_live_thread *thread,
                            const struct bf_system_call *call, int64_t result);
