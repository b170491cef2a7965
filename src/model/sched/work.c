#include "model/sched/work.h"

void bf_work_catch_up(struct bf_play *play, struct bf_track *track)
{
    double seconds = play->now.seconds - track->since_seconds;
    struct bf_turn *turn = bf_track_turn(play, track);
    track->progress = MIN(track->progress + seconds * track->rate, 1);
    track->since_seconds = play->now.seconds;
    turn->core_seconds += seconds * track->core_share;
    turn->inner_idle_seconds += seconds * track->idle_share;
}

double bf_work_milestone(const struct bf_track *track)
{
    if (!track->waiters.length || !track->stretch->instructions)
        return 1;
    double share = (track->waiters.entries->key - (double)track->done) / (double)track->stretch->instructions;
    return MIN(share, 1);
}

void bf_work_plan(struct bf_track *track)
{
    double left = bf_work_milestone(track) - track->progress;
    bf_track_set_event(track, track->since_seconds + (left > 0 ? left / track->rate : 0));
}

/* A merged stretch has its waits among its work. */
static void set_waits(const struct bf_play *play, struct bf_track *track)
{
    const struct bf_stretch *stretch = track->stretch;
    struct bf_job *job = &track->job;
    job->wait_seconds = bf_track_is_merged(track) ? track->fixed_seconds : 0;
    job->least_seconds = 0;
    if (!bf_track_is_merged(track) || play->winding_down)
        return;
    job->wait_seconds += stretch->outside_seconds +
                         (stretch->sleep_seconds - (bf_play_others_work(play) ? 0 : bf_track_covered_seconds(track)));
    if (track->progress < 1)
        job->least_seconds =
            (MAX(bf_track_tick_due(track), bf_track_input_due(track)) - play->now.seconds) / (1 - track->progress);
}

/* Takes up the job's rate, and adds the thread to the sums over all that work. */
static void adopt_rate(struct bf_play *play, struct bf_track *track)
{
    const struct bf_job *job = &track->job;
    const struct bf_stretch *stretch = track->stretch;
    track->rate = job->rate;
    track->core_share = job->rate * job->work_seconds;
    track->idle_share = 0;
    if (bf_track_is_merged(track)) {
        double spare = job->starved ? 0 : job->least_seconds - job->work_seconds - job->device_seconds;
        track->idle_share = MAX(MAX(job->wait_seconds, spare) - track->fixed_seconds, 0) * job->rate;
        double outside = stretch->outside_seconds + stretch->arrival_seconds;
        if (outside > 0)
            play->outside_share =
                fmax(play->outside_share, outside / (outside + stretch->sleep_seconds + stretch->period_seconds));
    }
    play->busy_cores += track->core_share;
    play->idle_share = MIN(play->idle_share, track->idle_share);
    play->coreless_share = MIN(play->coreless_share, track->idle_share + job->rate * job->device_seconds);
    play->device_shares[job->device] += job->rate * job->device_seconds;
    bf_queues_add(&play->stage->queues, job, job->rate);
    bf_work_plan(track);
}

void bf_work_share(struct bf_stage *stage)
{
    unsigned count = 0;
    for (unsigned i = 0; i < stage->job_count; i++) {
        struct bf_track *track = (struct bf_track *)stage->jobs[i];
        track->listed = track->state == BF_TRACK_WORKING;
        if (!track->listed)
            continue;
        bf_work_catch_up(track->play, track);
        set_waits(track->play, track);
        stage->jobs[count++] = &track->job;
    }
    stage->job_count = count;
    stage->steps -= count;
    stage->stale = false;
    stage->shared_seconds = stage->seconds;
    for (struct bf_play *play = stage->plays; play < stage->plays + stage->play_count; play++) {
        play->busy_cores = play->outside_share = 0;
        play->idle_share = play->coreless_share = 1;
        memset(play->device_shares, 0, sizeof play->device_shares);
    }
    memset(stage->queues.inflow, 0, sizeof stage->queues.inflow);
    if (count)
        bf_share(stage->sharing, stage->jobs, count);
    for (unsigned i = 0; i < count; i++)
        adopt_rate(((struct bf_track *)stage->jobs[i])->play, (struct bf_track *)stage->jobs[i]);
}

/* For each instance of this program. */
static double free_cores_for(const struct bf_play *play)
{
    const struct bf_stage *stage = play->stage;
    double cores = stage->machine->cores;
    for (const struct bf_play *each = stage->plays; each < stage->plays + stage->play_count; each++)
        cores -= each->busy_cores * each->player.tenant.instances;
    return MAX(cores, 0) / play->player.tenant.instances;
}

bool bf_work_ask_devices(struct bf_play *play, struct bf_track *track)
{
    struct bf_job *job = &track->job;
    if (!play->prices->has_io)
        return false;
    job->io = play->prices->io_demands ? play->prices->io_demands[job->stretch]
                                       : bf_io_demand_of(&play->prices->io, track->stretch);
    bf_io_demand_add(&play->asked, &job->io, job->tenant->instances);
    return job->uses_devices = bf_io_is_any(&job->io);
}

void bf_work_start(struct bf_play *play, struct bf_track *track)
{
    const struct bf_stretch *stretch = track->stretch;
    struct bf_job *job = &track->job;
    bf_track_enter(play, track, BF_TRACK_WORKING);
    track->lingers = bf_track_is_merged(track) && bf_track_covered_seconds(track) > 0;
    play->lingering += track->lingers;
    if (!track->listed) {
        track->listed = true;
        job->arrival = play->stage->arrivals++;
        play->stage->jobs[play->stage->job_count++] = job;
    }
    job->cpus = bf_sharing_cpus(play->stage->sharing, bf_placed_cpus(play->player.placement, stretch->cpus));
    job->priority = bf_placed_priority(play->player.placement, stretch->priority);
    job->lock = stretch->instructions ? stretch->lock : 0;
    job->locked_share = job->lock ? fmin((double)stretch->locked_instructions / (double)stretch->instructions, 1) : 0;
    job->work_seconds = bf_job_lone_seconds(job);
    track->progress = 0;
    track->since_seconds = play->now.seconds;
    set_waits(play, track);
    bf_queues_delay(&play->stage->queues, &job, 1);

    double free_cores = free_cores_for(play);
    job->rate = 1 / bf_job_seconds(job);
    job->starved = job->rate * job->work_seconds > free_cores;
    if (job->starved)
        job->rate = free_cores / job->work_seconds;
    adopt_rate(play, track);
    play->stage->stale = true;
}

void bf_work_stop(struct bf_play *play, struct bf_track *track)
{
    play->lingering -= track->lingers;
    play->busy_cores = MAX(play->busy_cores - track->core_share, 0);
    bf_queues_add(&play->stage->queues, &track->job, -track->rate);
    play->stage->stale = true;
}
