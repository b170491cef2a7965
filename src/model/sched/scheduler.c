/* Each thread has at most one event to come: a timer, or the point of its work that is next awaited. Between events,
 * working threads advance at constant rates, which are shared out anew once all of an instant's events are taken. */
#include "model/sched/scheduler.h"

#include "model/sched/play.h"
#include "model/sched/work.h"

/* Sharing costs a step for each working thread, and each event pays for this many. So among hundreds of threads it is
 * put off, though for no more than this part of the time so far. A thread that starts meanwhile takes what is free. */
enum { STEPS_PER_EVENT = 16, FIRST_STEPS = 1 << 16 };
static const double longest_stale_share = 1.0 / 256;

/* Waits for what is left in the buffers. A device that works while the program idles makes that time work too, so that
 * no rate can come out above the device's. */
static void settle_devices(struct bf_play *play)
{
    const struct bf_io_prices *io = &play->prices->io;
    struct bf_schedule *result = &play->result;
    for (int channel = 0; play->prices->has_io && channel < BF_CHANNEL_COUNT; channel++) {
        const enum bf_device device = bf_device_of(channel);
        const double busy = bf_io_busy_seconds(io, &play->asked, channel);
        const double end = play->now.seconds + bf_queues_tail_seconds(&play->stage->queues, io, &play->asked, channel);
        const double tail = MAX(MAX(end, busy) - result->seconds, 0);
        const double idle = result->sleep_seconds + result->outside_seconds;
        result->seconds += tail;
        const double hidden = CLAMP(busy - (result->seconds - idle), 0, idle),
                     kept = hidden > 0 ? 1 - hidden / idle : 1;
        result->sleep_seconds *= kept;
        result->outside_seconds *= kept;
        result->device_seconds[device] += tail + hidden;
        result->device_busy_seconds[device] = MAX(result->device_busy_seconds[device], busy);
    }
}

static void hand_over(struct bf_play *play)
{
    if (!play->first_run)
        return;
    play->result.seconds = play->now.seconds;
    play->result.core_seconds = play->now.core_seconds;
    settle_devices(play);
    *play->first_run = play->result;
    play->first_run = NULL;
    play->result.turns = NULL;
    play->stage->awaited -= !play->player.is_backdrop;
}

/* Starts a program that has just ended again, if it may. */
static void notice_end(struct bf_play *play)
{
    while (play->in_state[BF_TRACK_FINISHED] == play->count) {
        hand_over(play);
        if (!play->player.repeats || !play->stage->awaited)
            return;
        play->player.repeats--;
        bf_play_start(play);
    }
}

static bool woke_dozers(struct bf_stage *stage)
{
    for (struct bf_play *play = stage->plays; play < stage->plays + stage->play_count; play++) {
        if (play->dozers->len && !bf_play_others_work(play)) {
            bf_play_wake_dozers(play);
            return true;
        }
    }
    return false;
}

static void advance_all(struct bf_stage *stage, double until_seconds)
{
    for (unsigned i = 0; i < stage->play_count; i++)
        bf_play_advance(&stage->plays[i], until_seconds);
    stage->seconds = until_seconds;
}

static void run_until_stuck(struct bf_stage *stage)
{
    while (stage->events.length && stage->awaited && stage->events_left) {
        double next = stage->events.entries->key, now = stage->seconds;
        if (next > now && woke_dozers(stage))
            continue;
        if (next > now && stage->stale &&
            (stage->steps >= stage->job_count || next - stage->shared_seconds > longest_stale_share * now)) {
            bf_work_share(stage);
            continue;
        }
        if (next > now && isfinite(next)) {
            double filling = bf_queues_seconds_to_fill(&stage->queues);
            bf_queues_advance(&stage->queues, MIN(filling, next - now));
            advance_all(stage, MIN(now + filling, next));
            if (filling < next - now) {
                bf_work_share(stage);
                continue;
            }
        }
        struct bf_track *track = &stage->tracks[bf_heap_pop(&stage->events)];
        stage->events_left--;
        stage->steps += STEPS_PER_EVENT * stage->play_count;
        bf_play_take_event(track->play, track);
        notice_end(track->play);
    }
}

/* Only a cycle leaves a thread waiting. Each is then let go, as often as it takes. */
static void run_to_the_end(struct bf_stage *stage, unsigned threads)
{
    run_until_stuck(stage);
    for (struct bf_track *track = stage->tracks; track < stage->tracks + threads; track++) {
        while (track->state == BF_TRACK_AWAITING && stage->awaited && stage->events_left) {
            track->play->player.repeats = 0;
            bf_track_enter(track->play, track, BF_TRACK_WAKING);
            bf_track_set_event(track, stage->seconds);
            run_until_stuck(stage);
        }
    }
}

void bf_schedules_of(const struct bf_player *players, unsigned count, const struct bf_topology *machine,
                     uint64_t most_events, struct bf_schedule *schedules)
{
    unsigned threads = 0, awaited = 0;
    for (unsigned i = 0; i < count; i++) {
        threads += players[i].trace->threads->len;
        awaited += !players[i].is_backdrop;
    }
    g_autofree struct bf_play *plays = g_new(struct bf_play, count);
    g_autofree struct bf_track *tracks = g_new0(struct bf_track, threads + 1);
    g_autofree struct bf_job **jobs = g_new(struct bf_job *, threads);
    g_autofree unsigned *places = g_new0(unsigned, threads);
    struct bf_stage stage = {.machine = machine,
                             .sharing = bf_sharing_new(machine, &stage.queues),
                             .queues = bf_queues_empty(),
                             .plays = plays,
                             .play_count = count,
                             .awaited = awaited,
                             .tracks = tracks,
                             .events.places = places,
                             .events_left = most_events,
                             .jobs = jobs,
                             .steps = FIRST_STEPS};
    for (unsigned i = 0, first = 0; i < count; first += plays[i++].count) {
        plays[i] = (struct bf_play){.stage = &stage,
                                    .player = players[i],
                                    .prices = players[i].tenant.prices,
                                    .tracks = tracks + first,
                                    .count = players[i].trace->threads->len,
                                    .dozers = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                    .idle_share = 1,
                                    .coreless_share = 1,
                                    .first_run = &schedules[i]};
        if (plays[i].prices->has_io)
            bf_queues_admit(&stage.queues, &plays[i].prices->io);
    }
    for (unsigned i = 0; i < count; i++) {
        bf_play_start(&plays[i]);
        notice_end(&plays[i]);
    }
    run_to_the_end(&stage, threads);

    for (unsigned i = 0; i < count; i++) {
        hand_over(&plays[i]);
        g_array_unref(plays[i].dozers);
        bf_schedule_clear(&plays[i].result);
    }
    for (unsigned thread = 0; thread < threads; thread++)
        g_free(tracks[thread].waiters.entries);
    g_free(stage.events.entries);
    bf_sharing_free(stage.sharing);
}

struct bf_schedule bf_schedule_of(const struct bf_trace *trace, const struct bf_topology *machine,
                                  const struct bf_prices *prices)
{
    struct bf_player player = {trace, .tenant = {.prices = prices, .instances = machine->instances, .slowness = 1}};
    struct bf_schedule schedule;
    bf_schedules_of(&player, 1, machine, UINT64_MAX, &schedule);
    return schedule;
}

void bf_schedule_clear(struct bf_schedule *schedule)
{
    g_clear_pointer(&schedule->turns, g_free);
}
