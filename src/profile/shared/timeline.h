/* timeline.h: the log's part of the arena. Times are the board's, in nanoseconds from the start of the run. */
#pragma once

#include "profile/shared/arena.h"
#include "profile/trace.h"

#include <pthread.h>

/* A point in one thread's life, on which another can depend. */
struct bf_moment {
    bf_ref thread;     /* or 0 */
    uint64_t position; /* its instructions so far */
    uint64_t chain;    /* the longest chain of instructions that leads here, through any threads */
    int64_t time;
};

struct bf_stretch_record {
    struct bf_stretch stretch; /* its `after_thread` is a bf_ref, or 0 */
    /* What the wait for that thread comes to, if the dependency cannot be kept. */
    uint64_t handoff_instructions, crowd_instructions;
    double tick_idle_seconds; /* of its waits for ticks, the part in which no other thread worked */
    int64_t busy_time;        /* of its work, once it is closed */
    int64_t iteration_time;   /* how long the iteration that it ends took */
};

/* Before the first region, in one, and after one. A run without any stays at its start. */
enum bf_phase { BF_PHASE_START, BF_PHASE_REGION, BF_PHASE_AFTER };

struct bf_log_record {
    bf_ref stretches;
    _Atomic uint32_t length; /* the last is open: it takes the instructions that the others leave */
    struct bf_moment latest;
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
    uint64_t own_bytes;              /* resident now, and not shared with a file or a parent */
    uint64_t file_bytes;             /* resident now */
    int64_t cpu_time, children_time; /* the second is that of the children that it has waited for */
    struct bf_moment latest;         /* of any of its threads */
    bool exited;
    bool ended_itself; /* and was not killed */
};

/* A program that only times itself reads the clock fewer times than this. */
enum { BF_READINGS_PER_WAIT = 16 };
enum { BF_PIDS = 8191, BF_CHANNELS = 1021, BF_SHARED_MEMORIES = 64 };

/* Where all threads of a run meet. In each table, a newer key takes the place of an older one. */
struct bf_hub {
    pthread_mutex_t lock;
    _Atomic uint8_t phase;
    bool skips;             /* boardfit begins the region, and no mark does */
    _Atomic uint32_t turns; /* how often the phase has changed */
    bool began, ended_by_mark;
    _Atomic bool closed;         /* boardfit has ended the last region */
    uint64_t open_marks;         /* beginnings that no end has matched */
    struct bf_moment region_end; /* the latest that was marked */
    int32_t command_pid;
    bool command_ended;           /* whatever still runs was left behind */
    int64_t start_time, end_time; /* of the run, and then of its latest region */
    int64_t start_host_time;
    int64_t start_idle_time;                   /* the board's idle time so far, at that start */
    int64_t measured_time, measured_idle_time; /* in the regions that have ended */
    /* What the program has done with the clock, in the measured part. */
    uint64_t clock_readings, missed_ticks;
    uint64_t fetched_lines, common_lines; /* by threads that work at once: first uses, and those by further threads */
    _Atomic uint64_t unseen_waits;        /* by threads that are not on the board, counted in readings of the clock */
    int64_t limited_time;     /* of work that a timer or the clock ended, or that was only to watch the clock */
    int64_t vigil_end, vigil; /* the latest long sleep that others worked through: its end, and its length */
    _Atomic unsigned asked;   /* enum bf_question_asked */
    uint64_t own_bytes, peak_bytes;
    uint64_t peak_kept_bytes;                      /* without the pages of files that the kernel may drop */
    _Atomic uint64_t mapped_bytes, reserved_bytes; /* the most in one process: that it could access, and in all */
    struct bf_shared_memory {
        uint64_t object, bytes;
        bf_ref user; /* the process that measured it */
    } shared[BF_SHARED_MEMORIES];
    uint64_t outside_writes;
    struct bf_moment last_stop; /* a thread ended, or began to wait for another */
    struct bf_pid {
        int32_t pid;
        bf_ref process;
    } pids[BF_PIDS];
    struct bf_channel {
        uint64_t key; /* of a pipe, or of both ends of a connection */
        struct bf_moment write;
    } channels[BF_CHANNELS];
};
