/* state.h: what the files of the timeline share about a process and its threads. */
#pragma once

#include "plugin/timeline/memory.h"
#include "plugin/timeline/pacing.h"
#include "plugin/timeline/timeline.h"
#include "plugin/timeline/track.h"

enum { BF_WATCHED_THREADS = 64, BF_TIMER_DESCRIPTORS = 256 };

/* After its start, the hub's lock guards it. */
struct bf_timeline {
    struct bf_arena *arena;
    struct bf_hub *hub;
    const struct bf_guest *guest;
    struct bf_process_record *process;
    struct bf_memory *memory;
    dev_t anonymous_device;
    struct bf_moment last_clone;
    const struct bf_track *watched[BF_WATCHED_THREADS]; /* whose progress others can see */
    uint64_t ended_instructions;                        /* of threads that are no more */
    uint64_t faults_at_turn;                            /* the host's, when the process last changed its phase */
    int64_t signal_interval, timer_intervals[BF_TIMER_DESCRIPTORS];
};

enum bf_file_kind {
    BF_FILE_STORED,
    BF_FILE_PIPE,
    BF_FILE_OWN_SOCKET,
    BF_FILE_OTHER_SOCKET,
    BF_FILE_EVENTS,
    BF_FILE_TIMER,
    BF_FILE_DEVICE
};

/* A call that may block, from its start to its return. */
struct bf_wait {
    bool begun;
    int64_t start_time, start_idle_time;
    long switches;   /* how often the thread had blocked before */
    int64_t timeout; /* negative if there is none */
    int64_t now;     /* on the clock of a timeout that is a deadline; otherwise 0 */
    enum bf_file_kind file;
    uint64_t inode;
    uint64_t positions[BF_WATCHED_THREADS]; /* of the other threads, if it is for a mutex */
};

/* A wait whose cause is not known until the thread acts on it. */
struct bf_pending {
    int64_t idle_time, end_time;
    uint64_t position;
};

/* The last time that input from outside woke the thread. */
struct bf_arrival {
    int64_t time;
    uint64_t outside_writes; /* the hub's, then */
    uint64_t bytes;          /* read since */
};

/* Where an iteration began. */
struct bf_lap {
    bool open;
    uint64_t position, waited_path, dealings;
    uint64_t others; /* the instructions of the process's other threads */
};

struct bf_strand {
    struct bf_timeline *timeline;
    struct bf_track track;
    enum bf_phase phase;
    uint32_t turns; /* the hub's, when the thread last looked */
    struct bf_lap lap;
    struct bf_pacer pacer;
    struct bf_call_meaning meaning; /* of the call that is under way */
    struct bf_moment called;        /* when it began */
    struct bf_wait wait;
    struct bf_pending pending;
    struct bf_arrival arrival;
    int64_t last_message_time; /* of the last that it received */
    int64_t last_tick_time;
    int64_t next_sample_time;
    uint64_t earlier_faults;
};
