#include "plugin/timeline/track.h"

#include "plugin/timeline/segments.h"

#include <string.h>

enum { FIRST_CAPACITY = 4, GROWTH = 8, MOST_SEGMENTS = 2048 };
/* Enough for an interpreter to check a flag and draw a progress bar. */
enum { POLL_INSTRUCTIONS = 300000 };
/* Under the emulator, this long may pass between setting a flag, ending, and being seen to have ended. */
static const int64_t stop_delay = 50000000;

static struct bf_segment_record *last(const struct bf_track *track)
{
    return &track->segments[track->record->length - 1];
}

static void grow(struct bf_track *track, uint32_t capacity)
{
    struct bf_segment_record *segments = bf_arena_alloc(track->arena, capacity * sizeof *segments);
    if (track->segments)
        memcpy(segments, track->segments, track->record->length * sizeof *segments);
    track->segments = segments;
    track->capacity = capacity;
    track->record->segments = bf_arena_ref(track->arena, segments);
}

void bf_track_start(struct bf_track *track, struct bf_arena *arena, struct bf_thread_record *thread,
                    const uint64_t *position)
{
    *track = (struct bf_track){
        .arena = arena, .thread = bf_arena_ref(arena, thread), .record = &thread->track, .position = position};
    grow(track, FIRST_CAPACITY);
    track->record->length = 1;
}

void bf_track_pause(struct bf_track *track, int64_t time)
{
    if (bf_track_is_paused(track))
        return;
    bf_track_now(track, time);
    track->doubt.open = false;
    track->record->paused = true;
    track->pause =
        (struct bf_track_pause){.record = track->record, .position = track->position, .standstill = *track->position};
    track->record = &track->pause.unmeasured;
    track->position = &track->pause.standstill;
}

void bf_track_resume(struct bf_track *track)
{
    if (!bf_track_is_paused(track))
        return;
    track->record = g_steal_pointer(&track->pause.record);
    track->position = track->pause.position;
    track->record->paused = false;
}

void bf_track_exit(struct bf_track *track)
{
    (bf_track_is_paused(track) ? track->pause.record : track->record)->exited = true;
}

struct bf_moment bf_track_now(struct bf_track *track, int64_t time)
{
    return track->record->latest =
               (struct bf_moment){track->thread, *track->position, *track->position + track->waited_path, time};
}

/* Closes the last segment at `position`, and opens another. */
static void cut(struct bf_track *track, uint64_t position)
{
    struct bf_track_record *record = track->record;
    last(track)->segment.instructions = position - track->open_position;
    track->open_position = position;
    if (record->length == MOST_SEGMENTS)
        record->length = bf_segments_merge(track->segments, MOST_SEGMENTS, MOST_SEGMENTS / 2);
    else if (record->length == track->capacity)
        grow(track, GROWTH * track->capacity);
    track->segments[record->length] = (struct bf_segment_record){0};
    record->length++;
}

static bool is_of_another(const struct bf_track *track, const struct bf_moment *moment)
{
    return moment->thread && moment->thread != track->thread;
}

static void await(struct bf_track *track, const struct bf_moment *moment, uint64_t position)
{
    const struct bf_segment *before = &last(track)->segment;
    if (before->after_thread == moment->thread && before->after_instructions >= moment->position)
        return;
    if (position > track->open_position || before->after_thread)
        cut(track, position);
    struct bf_segment_record *open = last(track);
    uint64_t path = position + track->waited_path;
    open->segment.after_thread = moment->thread;
    open->segment.after_instructions = moment->position;
    open->after_path = MAX(moment->path, path) - path;
    track->waited_path += open->after_path;
}

/* A thread that polls sleeps once, however fast the others are, so only a time-out takes the first sleep too. */
static bool drop_doubtful_sleeps(struct bf_track *track)
{
    uint64_t from = track->doubt.first_position + !track->doubt.timed_out, end = track->open_position;
    bool dropped = false;
    for (uint32_t i = track->record->length - 1; i-- > 0 && end >= from;) {
        dropped |= track->segments[i].covered_seconds > 0;
        bf_segment_uncover(&track->segments[i]);
        end -= track->segments[i].segment.instructions;
    }
    return dropped;
}

static bool has_worked(const struct bf_track *track)
{
    return *track->position - track->doubt.last_position > POLL_INSTRUCTIONS;
}

static void end_doubt(struct bf_track *track, const struct bf_moment *stop)
{
    struct bf_doubt *doubt = &track->doubt;
    doubt->open = false;
    if (!is_of_another(track, stop) || stop->time < doubt->last_start_time - stop_delay ||
        stop->time > doubt->last_end_time + stop_delay)
        stop = &doubt->stop;
    if (stop->thread && drop_doubtful_sleeps(track))
        await(track, stop, track->open_position);
}

void bf_track_settle(struct bf_track *track, const struct bf_moment *last_stop, bool certainly)
{
    if (track->doubt.open && (certainly || has_worked(track)))
        end_doubt(track, last_stop);
}

void bf_track_signal(struct bf_track *track)
{
    track->dealings++;
    /* A wait in rounds may well prod the thread that it waits for. */
    if (track->doubt.open && !track->doubt.timed_out)
        end_doubt(track, &(struct bf_moment){0});
}

void bf_track_depend(struct bf_track *track, const struct bf_moment *moment)
{
    if (!is_of_another(track, moment) || bf_track_is_paused(track))
        return;
    track->dealings++;
    if (track->doubt.open && track->doubt.timed_out && !has_worked(track))
        track->doubt.stop = *moment;
    bf_track_settle(track, moment, true);
    await(track, moment, *track->position);
}

void bf_track_sleep(struct bf_track *track, const struct bf_nap *nap)
{
    if (bf_track_is_paused(track))
        return;
    struct bf_doubt *doubt = &track->doubt;
    bool is_periodic = nap->sleep_seconds == 0;
    bf_track_settle(track, &nap->last_stop, false);
    struct bf_segment_record *open = last(track);
    open->segment.sleeps = 1;
    open->segment.sleep_seconds = nap->sleep_seconds;
    open->segment.period_seconds = nap->period_seconds;
    open->covered_seconds = nap->covered ? nap->sleep_seconds + nap->period_seconds : 0;
    cut(track, *track->position);

    bool stopped = is_of_another(track, &nap->last_stop) && nap->last_stop.time >= nap->start_time;
    *doubt = (struct bf_doubt){.open = !is_periodic || nap->timed_out,
                               .timed_out = nap->timed_out,
                               .first_position = doubt->open ? doubt->first_position : *track->position,
                               .last_position = *track->position,
                               .last_start_time = nap->start_time,
                               .last_end_time = nap->end_time,
                               .stop = stopped ? nap->last_stop : (struct bf_moment){0}};
}

void bf_track_anchor(struct bf_track *track, uint64_t position)
{
    if (bf_track_is_paused(track))
        return;
    last(track)->segment.period_seconds = BF_ANCHOR_SECONDS;
    cut(track, MAX(position, track->open_position));
}

void bf_track_wait_outside(struct bf_track *track, double outside_seconds, double arrival_seconds)
{
    if (bf_track_is_paused(track))
        return;
    last(track)->segment.outside_seconds = outside_seconds;
    last(track)->segment.arrival_seconds = arrival_seconds;
    cut(track, *track->position);
}
