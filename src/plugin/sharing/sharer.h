/* sharer.h: the state by which a process's threads are seen to meet in memory. */
#pragma once

#include "plugin/board/task.h"

enum {
    BF_SHARER_FILTER_LINES = 1024,
    BF_SHARED_LINE_BITS = 14,
    BF_HOT_LINE_BITS = 7,
    BF_SIGNAL_WORD_BITS = 9,
    BF_CONTENDERS = 16, /* CPUs are told apart modulo this */
    BF_SPIN_WORDS = 2,
    BF_SPIN_BLOCKS = 8
};

struct bf_shared_line {
    uint32_t number;
    uint32_t stamp;   /* how many lines the last CPU to take it had taken by then */
    uint16_t holders; /* a bit for each CPU that has it */
    uint16_t users;   /* and for each thread that has used it beside others */
    uint8_t last_cpu;
    bool is_dirty;
    int8_t heat; /* how often running it has changed hands between threads that were both at work */
};

/* A line that threads use at the same time, so that every access counts. */
struct bf_hot_line {
    uint32_t number; /* or 0 */
    unsigned visits, handovers, last_cpu;
    int64_t last_time;
    struct bf_rivalry {
        uint64_t turn;       /* for which it was worked out */
        double rate, rivals; /* how often others want the line, and how many they are */
    } rivalries[2];          /* for a thread that only reads it, and for one that writes */
    struct bf_contender {
        const struct bf_actor *actor;
        int64_t last_visit, last_write;
        double interval; /* of its own work between visits */
    } contenders[BF_CONTENDERS];
};

/* A word on which a thread has waited. */
struct bf_signal_word {
    uint64_t address; /* or 0 */
    struct bf_moment store;
    uint64_t seen_by;   /* a bit for each actor, modulo 64, that has read it since */
    int64_t held_until; /* of a lock: how far its time has been put down to a holder */
    bool has_released, is_lock;
    /* Of a mutex, which is free while it is 0. */
    uint32_t mutex;    /* its number in the log; or 0 */
    int64_t taken_at;  /* or 0 */
    int64_t held_time; /* that has been logged since a thread last waited or was woken */
};

struct bf_shared_data {
    GPtrArray *spinners; /* struct bf_sharer */
    uint32_t lines_taken[BF_CONTENDERS];
    struct bf_shared_line lines[1 << BF_SHARED_LINE_BITS];
    struct bf_hot_line hot_lines[1 << BF_HOT_LINE_BITS];
    struct bf_signal_word words[1 << BF_SIGNAL_WORD_BITS]; /* by line */
};

/* One load, store or atomic operation. */
struct bf_shared_access {
    uint64_t address;
    uint32_t block; /* its index */
    uint8_t bytes;
    bool writes, is_atomic;
};

struct bf_spin {
    enum { BF_SPIN_NONE, BF_SPIN_SUSPECTED, BF_SPIN_WAITING } state;
    struct bf_watched_word {
        uint64_t address, value;
    } words[BF_SPIN_WORDS];
    unsigned word_count, block_count;
    struct bf_live_block *blocks[BF_SPIN_BLOCKS];
    uint64_t executions[BF_SPIN_BLOCKS];
    bool counts;   /* its rounds, so that it may be a loop of a set length */
    bool is_hasty; /* it runs for only a part of its time */
    bool owes_step;
    int64_t start_time, run_ps;  /* the second is since its last step */
    uint64_t start_instructions; /* the board's */
    uint64_t end_position;
    bool is_unexplained; /* it has ended with no store, so that `executions` may have been work */
    bool was_released, was_for_lock;
    uint64_t released_address;
    struct bf_moment release;
};

/* Of one thread. */
struct bf_sharer {
    uint64_t recent[BF_SPIN_WORDS]; /* the last addresses that it has accessed */
    int repeats;                    /* how often running it has been one of those */
    /* For loads and for stores: the lines that it has had since another thread ran. */
    uint32_t filters[2][BF_SHARER_FILTER_LINES];
    struct bf_task *task;
    uint64_t resumptions; /* the task's, when the filters were emptied */
    uint64_t last_transfer;
    double owed_transfers; /* less than one */
    struct bf_spin spin;
};
