/* timeline.h: the timeline's part of the arena. Times are the host's, in nanoseconds. */
#pragma once

#include "profile/shared/arena.h"
#include "profile/trace.h"

#include <pthread.h>

/* A point in one thread's life, on which another can depend. */
struct bf_moment {
    bf_ref thread;     /* or 0 */
    uint64_t position; /* its instructions so far */
    uint64_t path;     /* the longest chain of instructions that leads here, through any threads */
    int64_t time;
};

struct bf_segment_record {
    struct bf_segment segment; /* its `after_thread` is a bf_ref, or 0 */
    uint64_t after_path;       /* how much longer the awaited thread's path was than this one's */
    double covered_seconds;    /* how much of its sleep and period passed while other threads worked */
};

/* Before the first region, in one, and after one. A run without any stays at its start. */
enum bf_phase { BF_PHASE_START, BF_PHASE_REGION, BF_PHASE_AFTER };

struct bf_track_record {
    bf_ref segments;
    _Atomic uint32_t length; /* the last segment is open: it takes the instructions that the others leave */
    struct bf_moment latest;
    uint64_t system_calls, kernel_bytes;
    uint64_t host_faults; /* with the emulator's, so they serve only to share out the process's */
    uint32_t spawns;
    uint32_t deadlines, missed_deadlines;
    uint64_t sleepless_steps, sleepless_instructions; /* even steps from one reading of the clock to the next */
    uint8_t phase;
    bool continues;   /* a record of an earlier phase */
    bool paused;      /* the region has ended, and the thread has been in no later one */
    bool ends_region; /* the thread has marked an end */
    bool exited;
};

/* Of one program in one process. */
struct bf_usage_record {
    uint64_t page_faults;
    uint64_t faults_before;                    /* `phase` last began */
    int64_t faults_during[BF_PHASE_AFTER + 1]; /* until then */
    uint8_t phase;
    uint64_t own_bytes;  /* resident now, and not shared with a file or a parent */
    uint64_t file_bytes; /* resident now */
    uint32_t working;    /* threads that are not waiting */
    bool exited;
    bool ended_itself; /* and was not killed */
};

enum { BF_PIPE_HISTORY = 64, BF_PIPES = 509, BF_FUTEXES = 4093, BF_TASKS = 8191, BF_SHARED_MEMORIES = 64 };

/* The latest reads of a pipe, or its latest writes. */
struct bf_pipe_end {
    uint64_t bytes, calls;
    struct bf_transfer {
        uint64_t offset; /* of the call's first byte */
        struct bf_moment moment;
    } history[BF_PIPE_HISTORY];
};

/* Iterations are summed by size, to within about 1%. */
enum { BF_SIZES_PER_DOUBLING = 64, BF_ITERATION_SIZES = 48 * BF_SIZES_PER_DOUBLING };
struct bf_iteration_record {
    bf_ref thread;
    uint64_t count, own_instructions, awaited_instructions, other_instructions;
};

/* Where all threads of a run meet. In each table, a newer key takes the place of an older one. */
struct bf_hub {
    pthread_mutex_t lock;
    _Atomic uint8_t phase;
    bool skips;             /* boardfit begins the region, and no mark does */
    _Atomic uint32_t turns; /* how often the phase has changed */
    bool began, ended_by_mark;
    bool closed;                 /* boardfit has ended the last region */
    uint64_t open_marks;         /* beginnings that no end has matched */
    struct bf_moment region_end; /* the latest that was marked */
    int32_t command_pid;
    bool command_ended; /* whatever still runs was left behind */
    int64_t start_time; /* of the run, and then of its latest region */
    int64_t spawn_time; /* when a process last started or ended, which takes the emulator a while */
    uint32_t working;
    int64_t idle_since, idle_time; /* the program is idle while no thread works */
    uint64_t own_bytes, peak_bytes;
    uint64_t peak_kept_bytes;                      /* without the pages of files that the kernel may drop */
    _Atomic uint64_t mapped_bytes, reserved_bytes; /* the most in one process: that it could access, and in all */
    struct bf_shared_memory {
        uint64_t object, bytes;
        bf_ref user; /* the process that measured it */
    } shared[BF_SHARED_MEMORIES];
    uint64_t outside_writes;
    struct bf_moment last_stop;    /* a thread ended, or began to wait for another */
    struct bf_moment last_message; /* a thread wrote to a socket or an eventfd */
    struct bf_task {
        int32_t id;
        bf_ref thread;
        struct bf_moment birth; /* in its parent */
    } tasks[BF_TASKS];
    struct bf_futex {
        uint64_t key;
        struct bf_moment wake;
    } futexes[BF_FUTEXES];
    struct bf_pipe {
        uint64_t inode;
        bool is_own; /* the program made it */
        struct bf_pipe_end reads, writes;
    } pipes[BF_PIPES];
    bool own_ports[UINT16_MAX + 1];
    struct bf_iteration_record iterations[BF_ITERATION_SIZES];
};
