/* stage.h: the scheduler's state, which its files share. */
#pragma once

#include "model/sched/heap.h"
#include "model/sched/queues.h"
#include "model/sched/schedule.h"

/* In the order that a stretch goes through them. */
enum bf_track_state {
    BF_TRACK_AWAITING, /* another thread's position */
    BF_TRACK_WAKING,
    BF_TRACK_HELD, /* for its fixed wait */
    BF_TRACK_WORKING,
    BF_TRACK_OUTSIDE,
    BF_TRACK_SLEEPING,
    BF_TRACK_DOZING, /* in the part of a sleep that lasts only while others work */
    BF_TRACK_FINISHED,
    BF_TRACK_STATE_COUNT
};

/* One thread, on its way through its log. */
struct bf_track {
    struct bf_job job; /* first, so that a job is its track */
    struct bf_play *play;
    const struct bf_stretch *stretch, *end;
    enum bf_track_state state;
    bool cut_off, listed;
    bool lingers;           /* it is working, in a merged stretch with sleeps that last only while others work */
    uint64_t done;          /* instructions before this stretch, and its own too once its work is over */
    struct bf_heap waiters; /* by the position that each awaits */
    double fixed_seconds;
    double tick_seconds, input_seconds; /* when the latest was due, or the one that ends this stretch is */
    double behind_seconds;              /* after its last tick that this stretch began */
    double asleep_seconds;              /* when its sleep began */
    /* While it works: how much of the stretch was done, when that was, and what it has had each second since. */
    double progress, since_seconds, rate, core_share, idle_share;
};

/* What all programs share. */
struct bf_stage {
    const struct bf_topology *machine;
    struct bf_sharing *sharing;
    struct bf_queues queues;
    struct bf_play *plays;
    unsigned play_count;
    unsigned awaited;        /* programs that have yet to end once, and are no backdrop */
    struct bf_track *tracks; /* of one program after another */
    struct bf_heap events;
    uint64_t events_left;
    double seconds;

    struct bf_job **jobs; /* those that work, and some that have stopped since they were last shared among */
    unsigned job_count;
    uint64_t arrivals;
    bool stale;
    double steps, shared_seconds;
};

/* One program. */
struct bf_play {
    struct bf_stage *stage;
    struct bf_player player;
    const struct bf_prices *prices;
    struct bf_track *tracks;
    unsigned count, in_state[BF_TRACK_STATE_COUNT], lingering;
    unsigned needed;                              /* threads that are neither cut off nor finished */
    bool winding_down;                            /* there were some, and are none */
    GArray *dozers;                               /* uint32_t */
    double busy_cores, idle_share, outside_share; /* the last is a part of the idle time */
    double coreless_share;                        /* as `idle_share`, but with waits for devices */
    double device_shares[BF_DEVICE_COUNT];        /* of its threads' time that those take */
    struct bf_io_demand asked;                    /* so far, by all instances */

    struct bf_run_clocks now;
    struct bf_schedule result;
    struct bf_schedule *first_run; /* where the result goes; NULL once it has */
};

static inline void bf_track_set_event(const struct bf_track *track, double seconds)
{
    struct bf_stage *stage = track->play->stage;
    bf_heap_put(&stage->events, (uint32_t)(track - stage->tracks), seconds);
}

static inline struct bf_turn *bf_track_turn(const struct bf_play *play, const struct bf_track *track)
{
    return &play->result.turns[track->job.stretch];
}

static inline bool bf_track_is_merged(const struct bf_track *track)
{
    return track->stretch->flags & BF_STRETCH_MERGED;
}

static inline bool bf_play_others_work(const struct bf_play *play)
{
    return play->in_state[BF_TRACK_WAKING] + play->in_state[BF_TRACK_HELD] + play->in_state[BF_TRACK_WORKING] >
           play->lingering;
}

static inline void bf_track_enter(struct bf_play *play, struct bf_track *track, enum bf_track_state state)
{
    play->in_state[track->state]--;
    play->in_state[state]++;
    track->state = state;
}

static inline double bf_track_covered_seconds(const struct bf_track *track)
{
    return track->cut_off ? MIN(track->stretch->covered_seconds, track->stretch->sleep_seconds) : 0;
}

static inline double bf_track_tick_due(const struct bf_track *track)
{
    return track->stretch->period_seconds > 0 ? track->tick_seconds : 0;
}

static inline double bf_track_input_due(const struct bf_track *track)
{
    return track->stretch->arrival_seconds > 0 ? track->input_seconds : 0;
}
