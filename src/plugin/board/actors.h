/* actors.h: the state of the virtual board's threads and CPUs, which all processes of a run share.
 *
 * Times are the board's, in nanoseconds from the start. */
#pragma once

#include "plugin/board/hardware.h"
#include "profile/shared/records.h"

#include <sys/types.h>

#define BF_NEVER (INT64_MAX / 2)
#define BF_ANY_CPU UINT64_MAX
enum { BF_MAX_ACTORS = 1 << 15, BF_CLOCKS = 12, BF_INHERITED_FILES = 32 };
/* A thread may run a quantum ahead of the others. Where it may affect them it has only the slack, which shrinks to the
 * least while threads are in close touch. */
enum { BF_QUANTUM = 100000, BF_LEAST_SLACK = 500 };

/* What may end a wait. Each bit after these is for some of the pipes. */
#define BF_EVENT_CHILD (1ULL << 0)
#define BF_EVENT_LOCK (1ULL << 1) /* of a file; or a semaphore or message queue of the kernel's */
#define BF_EVENT_ROOM (1ULL << 2) /* something has been read */
#define BF_EVENT_SOCKET (1ULL << 3)
#define BF_EVENT_OTHER_FILE (1ULL << 4)
#define BF_EVENT_ANY_FILE (UINT64_MAX << 3)
enum { BF_FIRST_PIPE_EVENT = 5 };

enum bf_actor_state {
    BF_ACTOR_GONE,
    BF_ACTOR_READY,   /* on a CPU, or queued for one */
    BF_ACTOR_BLOCKED, /* it gets a turn, without a CPU, whenever its wait may be over */
    BF_ACTOR_AWAY     /* stopped, or blocked in the host; it comes back by itself */
};
enum bf_whereabouts {
    BF_IN_PROGRAM,
    BF_IN_HOST,
    BF_SENT_AWAY,
    BF_IN_EXEC /* its process is becoming a program that is not traced, unless that fails */
};

/* Why a blocked thread should look again. With no thread and no deadline, it was the world outside. */
struct bf_prod {
    struct bf_moment moment;
    int64_t deadline; /* of a timer that has expired, or 0 */
    bool repeats;
};

/* A thread of the program, through any execs. */
struct bf_actor {
    _Atomic uint32_t bell;       /* a futex, on which it waits for its turn */
    _Atomic uint32_t calls;      /* into the host, so far */
    _Atomic uint8_t whereabouts; /* enum bf_whereabouts */
    _Atomic uint8_t state;       /* enum bf_actor_state */
    _Atomic bool poked;          /* something has come from outside */
    _Atomic int32_t pid, tid;
    int64_t time, cpu_time;

    int cpu, last_cpu; /* negative while it has none */
    uint64_t affinity; /* as the `cpus` of a stretch, but never 0 */
    int policy, priority;
    int64_t on_cpu_since, order; /* the second is its place in a queue */
    bool spinning;
    int64_t yields_until; /* the CPU time up to which it is taken to be yielding again and again */
    double bytes_per_ns;  /* to and from DRAM, lately */

    int64_t until, alarm, prodded_at;
    struct bf_prod prod;
    uint64_t interests;     /* the events that may end its wait */
    bool may_be_outside;    /* what it waits for */
    bool awaits_device;     /* storage or the port works for it, so the board is not idle */
    bool is_unsure;         /* other events may end it too */
    uint64_t probed_events; /* the board's, when it last looked */
    struct bf_futex_wait {
        uint64_t key, address; /* the key is 0 if it waits for none */
        uint32_t bits, value;
        int64_t order, since; /* the second is how far its wait has been put down to a holder of the lock */
        bool woken, was_lock;
    } futex;
    struct bf_away {
        int64_t idle_time;
        uint64_t instructions, events;
        bool had_alarm;                /* from the watchdog */
    } away;                            /* the board's, when it was sent away */
    int64_t host_alarm;                /* when its process is due a SIGALRM, while it is in the host */
    int64_t kept_alarm, kept_interval; /* its process's real-time interval timer, during an exec */
};

/* What storage and the port have been asked so far. */
struct bf_device_times {
    int64_t free_at[BF_CHANNEL_COUNT]; /* when each will have done all that was left to it */
    int64_t served_at;                 /* when storage will have done the syncs and reads, which go first */
    double loaded_bytes, distinct_loaded_bytes, missed_bytes;
};

struct bf_turns {
    bool has_host_clock;
    _Atomic bool released;     /* every thread runs freely, on the host's clock */
    _Atomic bool was_refused;  /* that began before the end, since some QEMU could not be given board time */
    pid_t watcher;             /* boardfit */
    int64_t epochs[BF_CLOCKS]; /* what each of the host's clocks read at the start */
    int64_t skip_time, stop_time;
    struct bf_inherited_file {
        uint64_t device, inode;
    } inherited[BF_INHERITED_FILES]; /* the pipes and sockets that boardfit passed on */

    _Atomic int holder;     /* the index of the actor whose turn it is; negative while the board waits in real time */
    int64_t limit;          /* when its turn ends */
    int64_t next_event;     /* the earliest that another thread can do anything */
    _Atomic bool attention; /* its turn must end sooner */
    int64_t quantum, slack;
    uint64_t turn_count;
    int64_t now, idle_time;
    int64_t latest_time, latest_idle_time;  /* the same, as of the latest work */
    int64_t last_reading;                   /* of the clock, by any thread */
    uint64_t instructions;                  /* of all threads, without spinning */
    int64_t busy_time;                      /* that those took, with the kernel */
    uint64_t events;                        /* how many calls may have affected another thread */
    struct bf_moment last_event, last_turn; /* the second is where the last working thread gave way */
    double bytes_per_ns;                    /* of the threads on other CPUs */
    unsigned others_at_work;                /* on other CPUs */
    pid_t dying;                            /* a process whose end the next holder must wait for */

    struct bf_device_times devices;

    bool polls_outside;     /* some epoll descriptor has a file whose other end may be outside */
    bool meets_outside;     /* so idle time passes in real time */
    bool has_load;          /* the program is a server, which the outside keeps at work */
    bool waits;             /* it does so now */
    int64_t host_offset;    /* the host's clock less the board's, while it does */
    int64_t wait_end;       /* in board time */
    _Atomic int timekeeper; /* the actor that is to end that wait */

    int64_t orders;
    unsigned queued, count, slots;
    int cpus[BF_MAX_CPUS];          /* the actor on each, or negative */
    uint16_t living[BF_MAX_ACTORS]; /* the indexes of `count` actors, and then those that are free below `slots` */
    struct bf_actor actors[BF_MAX_ACTORS];
};

/* One process's view of the shared state. */
struct bf_live_board {
    struct bf_run_record *run;
    const struct bf_hardware *hardware;
    struct bf_turns *turns;
};

static inline struct bf_actor *bf_turns_actor(struct bf_turns *turns, unsigned number)
{
    return &turns->actors[turns->living[number]];
}

static inline bool bf_turns_is_holder(const struct bf_turns *turns, const struct bf_actor *actor)
{
    return turns->holder == actor - turns->actors;
}
