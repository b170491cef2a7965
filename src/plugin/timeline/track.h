/* track.h: one thread's segments, as they are made. Only that thread may use it.
 *
 * A thread that polls, by sleeping until others are done, sleeps for as long as the emulator takes. So a run of sleeps
 * with next to no work between them stays in doubt until it ends. If it ends because another thread got somewhere, the
 * sleeps that others worked through give way to a dependency. */
#pragma once

#include "profile/shared/records.h"

struct bf_track {
    struct bf_arena *arena;
    bf_ref thread;
    struct bf_track_record *record;
    const uint64_t *position; /* the thread's count of instructions */
    struct bf_segment_record *segments;
    uint32_t capacity;
    uint64_t open_position; /* where the last segment begins */
    uint64_t waited_path;
    uint64_t dealings; /* how often it has depended on another thread, or signalled one */
    struct bf_doubt {
        bool open, timed_out;
        uint64_t first_position, last_position; /* of its sleeps */
        int64_t last_start_time, last_end_time;
        struct bf_moment stop; /* of another thread, during the last sleep */
    } doubt;
    /* While paused, the thread seems to stand still, and `record` and `position` point in here. */
    struct bf_track_pause {
        struct bf_track_record *record, unmeasured;
        const uint64_t *position;
        uint64_t standstill;
    } pause;
};

/* A sleep that has ended. */
struct bf_nap {
    double sleep_seconds, period_seconds;
    bool timed_out; /* it was a wait for something else */
    bool covered;   /* other threads worked meanwhile */
    int64_t start_time, end_time;
    struct bf_moment last_stop; /* the hub's */
};

void bf_track_start(struct bf_track *track, struct bf_arena *arena, struct bf_thread_record *thread,
                    const uint64_t *position);
/* Nothing that the thread does from the one to the other is kept. Each does nothing if the track is so already. */
void bf_track_pause(struct bf_track *track, int64_t time);
void bf_track_resume(struct bf_track *track);
static inline bool bf_track_is_paused(const struct bf_track *track)
{
    return track->pause.record != NULL;
}
void bf_track_exit(struct bf_track *track);

/* Also publishes it as the record's latest. */
struct bf_moment bf_track_now(struct bf_track *track, int64_t time);

/* What follows needs `moment`. One of this thread's own, or of none, is ignored. */
void bf_track_depend(struct bf_track *track, const struct bf_moment *moment);
void bf_track_sleep(struct bf_track *track, const struct bf_nap *nap);
/* The next period is reckoned from an earlier position. */
void bf_track_anchor(struct bf_track *track, uint64_t position);
void bf_track_wait_outside(struct bf_track *track, double outside_seconds, double arrival_seconds);

/* Ends any doubt if the thread has since done real work, or if `certainly`. */
void bf_track_settle(struct bf_track *track, const struct bf_moment *last_stop, bool certainly);
/* The thread has handed something on, which is more than polling. */
void bf_track_signal(struct bf_track *track);
