/* Each thread has at most one event to come: a timer, or the point of its work that is next awaited. Between events,
 * working threads advance at constant rates, which are shared out anew once all of an instant's events are taken. */
#include "model/sched/scheduler.h"

#include "model/sched/heap.h"
#include "model/sched/queues.h"

/* Sharing costs a step for each working thread, and each event pays for this many. So among hundreds of threads it is
 * put off, though for no more than this part of the time so far. A thread that starts meanwhile takes what is free. */
enum { STEPS_PER_EVENT = 16, FIRST_STEPS = 1 << 16 };
static const double longest_stale_share = 1.0 / 256;

/* In the order that a stretch goes through them. */
enum state {
    AWAITING, /* another thread's position */
    WAKING,
    HELD, /* for its fixed wait */
    WORKING,
    OUTSIDE,
    SLEEPING,
    DOZING, /* in the part of a sleep that lasts only while others work */
    FINISHED,
    STATE_COUNT
};

struct runner {
    struct bf_job job; /* first, so that a job is its runner */
    struct play *play;
    const struct bf_stretch *stretch, *end;
    enum state state;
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
struct stage {
    const struct bf_topology *machine;
    struct bf_sharing *sharing;
    struct bf_queues queues;
    struct play *plays;
    unsigned play_count;
    unsigned awaited;       /* programs that have yet to end once, and are no backdrop */
    struct runner *runners; /* of one program after another */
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
struct play {
    struct stage *stage;
    struct bf_player player;
    const struct bf_prices *prices;
    struct runner *runners;
    unsigned count, in_state[STATE_COUNT], lingering;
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

static uint32_t thread_of(const struct play *play, const struct runner *runner)
{
    return (uint32_t)(runner - play->runners);
}

static void set_event(const struct runner *runner, double seconds)
{
    struct stage *stage = runner->play->stage;
    bf_heap_put(&stage->events, (uint32_t)(runner - stage->runners), seconds);
}

static struct bf_turn *turn_of(const struct play *play, const struct runner *runner)
{
    return &play->result.turns[runner->job.stretch];
}

static bool is_merged(const struct runner *runner)
{
    return runner->stretch->flags & BF_STRETCH_MERGED;
}

static bool others_work(const struct play *play)
{
    return play->in_state[WAKING] + play->in_state[HELD] + play->in_state[WORKING] > play->lingering;
}

static void enter(struct play *play, struct runner *runner, enum state state)
{
    play->in_state[runner->state]--;
    play->in_state[state]++;
    runner->state = state;
}

/* True if a timer was needed. Otherwise the time has come already. */
static bool wait_until(struct play *play, struct runner *runner, enum state state, double seconds)
{
    if (!(seconds > play->now.seconds) || (state >= OUTSIDE && play->winding_down))
        return false;
    enter(play, runner, state);
    set_event(runner, seconds);
    return true;
}

static double covered_seconds(const struct runner *runner)
{
    return runner->cut_off ? MIN(runner->stretch->covered_seconds, runner->stretch->sleep_seconds) : 0;
}

static double tick_due(const struct runner *runner)
{
    return runner->stretch->period_seconds > 0 ? runner->tick_seconds : 0;
}

static double input_due(const struct runner *runner)
{
    return runner->stretch->arrival_seconds > 0 ? runner->input_seconds : 0;
}

/* Brings a working thread's progress up to now. */
static void catch_up(struct play *play, struct runner *runner)
{
    double seconds = play->now.seconds - runner->since_seconds;
    struct bf_turn *turn = turn_of(play, runner);
    runner->progress = MIN(runner->progress + seconds * runner->rate, 1);
    runner->since_seconds = play->now.seconds;
    turn->core_seconds += seconds * runner->core_share;
    turn->inner_idle_seconds += seconds * runner->idle_share;
}

/* The progress at which its next waiter may go, or 1. */
static double milestone(const struct runner *runner)
{
    if (!runner->waiters.length || !runner->stretch->instructions)
        return 1;
    double share = (runner->waiters.entries->key - (double)runner->done) / (double)runner->stretch->instructions;
    return MIN(share, 1);
}

static void plan(struct runner *runner)
{
    double left = milestone(runner) - runner->progress;
    set_event(runner, runner->since_seconds + (left > 0 ? left / runner->rate : 0));
}

/* A merged stretch has its waits among its work. */
static void set_waits(const struct play *play, struct runner *runner)
{
    const struct bf_stretch *stretch = runner->stretch;
    struct bf_job *job = &runner->job;
    job->wait_seconds = is_merged(runner) ? runner->fixed_seconds : 0;
    job->least_seconds = 0;
    if (!is_merged(runner) || play->winding_down)
        return;
    job->wait_seconds +=
        stretch->outside_seconds + (stretch->sleep_seconds - (others_work(play) ? 0 : covered_seconds(runner)));
    if (runner->progress < 1)
        job->least_seconds = (MAX(tick_due(runner), input_due(runner)) - play->now.seconds) / (1 - runner->progress);
}

/* Takes up the job's rate, and adds the thread to the sums over all that work. */
static void adopt_rate(struct play *play, struct runner *runner)
{
    const struct bf_job *job = &runner->job;
    const struct bf_stretch *stretch = runner->stretch;
    runner->rate = job->rate;
    runner->core_share = job->rate * job->work_seconds;
    runner->idle_share = 0;
    if (is_merged(runner)) {
        double spare = job->starved ? 0 : job->least_seconds - job->work_seconds - job->device_seconds;
        runner->idle_share = MAX(MAX(job->wait_seconds, spare) - runner->fixed_seconds, 0) * job->rate;
        double outside = stretch->outside_seconds + stretch->arrival_seconds;
        if (outside > 0)
            play->outside_share =
                fmax(play->outside_share, outside / (outside + stretch->sleep_seconds + stretch->period_seconds));
    }
    play->busy_cores += runner->core_share;
    play->idle_share = MIN(play->idle_share, runner->idle_share);
    play->coreless_share = MIN(play->coreless_share, runner->idle_share + job->rate * job->device_seconds);
    play->device_shares[job->device] += job->rate * job->device_seconds;
    bf_queues_add(&play->stage->queues, job, job->rate);
    plan(runner);
}

static void share(struct stage *stage)
{
    unsigned count = 0;
    for (unsigned i = 0; i < stage->job_count; i++) {
        struct runner *runner = (struct runner *)stage->jobs[i];
        runner->listed = runner->state == WORKING;
        if (!runner->listed)
            continue;
        catch_up(runner->play, runner);
        set_waits(runner->play, runner);
        stage->jobs[count++] = &runner->job;
    }
    stage->job_count = count;
    stage->steps -= count;
    stage->stale = false;
    stage->shared_seconds = stage->seconds;
    for (struct play *play = stage->plays; play < stage->plays + stage->play_count; play++) {
        play->busy_cores = play->outside_share = 0;
        play->idle_share = play->coreless_share = 1;
        memset(play->device_shares, 0, sizeof play->device_shares);
    }
    memset(stage->queues.inflow, 0, sizeof stage->queues.inflow);
    if (count)
        bf_share(stage->sharing, stage->jobs, count);
    for (unsigned i = 0; i < count; i++)
        adopt_rate(((struct runner *)stage->jobs[i])->play, (struct runner *)stage->jobs[i]);
}

/* For each instance of this program. */
static double free_cores_for(const struct play *play)
{
    const struct stage *stage = play->stage;
    double cores = stage->machine->cores;
    for (const struct play *each = stage->plays; each < stage->plays + stage->play_count; each++)
        cores -= each->busy_cores * each->player.tenant.instances;
    return MAX(cores, 0) / play->player.tenant.instances;
}

/* Prices what the stretch asks of storage and the port. True if that is anything. */
static bool ask_devices(struct play *play, struct runner *runner)
{
    struct bf_job *job = &runner->job;
    if (!play->prices->has_io)
        return false;
    job->io = play->prices->io_demands ? play->prices->io_demands[job->stretch]
                                       : bf_io_demand_of(&play->prices->io, runner->stretch);
    bf_io_demand_add(&play->asked, &job->io, job->tenant->instances);
    return job->uses_devices = bf_io_is_any(&job->io);
}

static void start_work(struct play *play, struct runner *runner)
{
    const struct bf_stretch *stretch = runner->stretch;
    struct bf_job *job = &runner->job;
    enter(play, runner, WORKING);
    runner->lingers = is_merged(runner) && covered_seconds(runner) > 0;
    play->lingering += runner->lingers;
    if (!runner->listed) {
        runner->listed = true;
        job->arrival = play->stage->arrivals++;
        play->stage->jobs[play->stage->job_count++] = job;
    }
    job->cpus = bf_sharing_cpus(play->stage->sharing, bf_placed_cpus(play->player.placement, stretch->cpus));
    job->priority = bf_placed_priority(play->player.placement, stretch->priority);
    job->lock = stretch->instructions ? stretch->lock : 0;
    job->locked_share = job->lock ? fmin((double)stretch->locked_instructions / (double)stretch->instructions, 1) : 0;
    job->work_seconds = bf_job_lone_seconds(job);
    runner->progress = 0;
    runner->since_seconds = play->now.seconds;
    set_waits(play, runner);
    bf_queues_delay(&play->stage->queues, &job, 1);

    double free_cores = free_cores_for(play);
    job->rate = 1 / bf_job_seconds(job);
    job->starved = job->rate * job->work_seconds > free_cores;
    if (job->starved)
        job->rate = free_cores / job->work_seconds;
    adopt_rate(play, runner);
    play->stage->stale = true;
}

static void stop_work(struct play *play, struct runner *runner)
{
    play->lingering -= runner->lingers;
    play->busy_cores = MAX(play->busy_cores - runner->core_share, 0);
    bf_queues_add(&play->stage->queues, &runner->job, -runner->rate);
    play->stage->stale = true;
}

/* Lets go the threads that wait for no more than this position. */
static void release(struct play *play, struct runner *runner, double position)
{
    while (runner->waiters.length && runner->waiters.entries->key <= position) {
        double awaited = runner->waiters.entries->key;
        uint32_t thread = bf_heap_pop(&runner->waiters);
        struct runner *waiter = &play->runners[thread];
        /* It may have been let out of a cycle since. */
        if (waiter->state != AWAITING || waiter->stretch->after_thread != thread_of(play, runner) ||
            (double)waiter->stretch->after_instructions != awaited)
            continue;
        double delay = waiter->stretch->link == BF_LINK_WAKE   ? play->prices->wakeup_seconds
                       : waiter->stretch->link == BF_LINK_SPIN ? play->prices->transfer_seconds
                                                               : 0;
        enter(play, waiter, WAKING);
        set_event(waiter, play->now.seconds + delay);
    }
}

/* True if the stretch cannot start yet. */
static bool await(struct play *play, struct runner *runner)
{
    const struct bf_stretch *stretch = runner->stretch;
    if (stretch->after_thread >= play->count || stretch->after_thread == thread_of(play, runner))
        return false;
    struct runner *other = &play->runners[stretch->after_thread];
    if (other->state == FINISHED || other->done >= stretch->after_instructions)
        return false;
    if (other->state == WORKING) {
        catch_up(play, other);
        if (other->progress * (double)other->stretch->instructions >=
            (double)(stretch->after_instructions - other->done))
            return false;
    }
    enter(play, runner, AWAITING);
    bf_heap_put(&other->waiters, thread_of(play, runner), (double)stretch->after_instructions);
    if (other->state == WORKING)
        plan(other);
    return true;
}

static void open_stretch(const struct play *play, struct runner *runner)
{
    const struct bf_stretch *stretch = runner->stretch;
    double crowd = (double)stretch->crowd_instructions * play->player.tenant.instances / play->stage->machine->cores;
    runner->fixed_seconds = MAX((double)stretch->handoff_instructions, crowd) * play->prices->instruction_seconds +
                            (double)stretch->wakeups * play->prices->wakeup_seconds;
    runner->fixed_seconds *= play->player.tenant.slowness;
    if (stretch->flags & BF_STRETCH_ANCHORED || isnan(runner->tick_seconds))
        runner->tick_seconds = play->now.seconds;
    runner->behind_seconds = play->now.seconds - runner->tick_seconds;
    runner->tick_seconds += stretch->period_seconds;
    runner->input_seconds += stretch->arrival_seconds;
}

/* From `ready_seconds` the stretch has only its tick to wait for. A merged one is late for as many ticks as it takes to
 * make up the time. */
static double late_ticks(const struct play *play, const struct runner *runner, double ready_seconds)
{
    const struct bf_stretch *stretch = runner->stretch;
    if (!(stretch->period_seconds > 0) || play->winding_down)
        return 0;
    const double rounding = 1e-9 * runner->tick_seconds;
    double late = ready_seconds - runner->tick_seconds;
    if (!is_merged(runner))
        return late > rounding ? (double)stretch->ticks : 0;
    double slack =
        stretch->period_seconds - runner->job.work_seconds - runner->job.wait_seconds - runner->job.device_seconds;
    late = MAX(late, runner->behind_seconds);
    return late > rounding ? (double)stretch->ticks * (slack > late ? late / slack : 1) : 0;
}

static void finish(struct play *play, struct runner *runner)
{
    enter(play, runner, FINISHED);
    release(play, runner, INFINITY);
    if (runner->cut_off || --play->needed)
        return;
    play->winding_down = play->stage->stale = true;
    for (uint32_t thread = 0; thread < play->count; thread++)
        if (play->runners[thread].state >= OUTSIDE && play->runners[thread].state <= DOZING)
            set_event(&play->runners[thread], play->now.seconds);
}

/* Takes a stretch on from the end of its thread's state. Returns false if it must wait again, and true once it is over.
 */
static bool go_on(struct play *play, struct runner *runner)
{
    const struct bf_stretch *stretch = runner->stretch;
    struct bf_turn *turn = turn_of(play, runner);
    const double now = play->now.seconds, ready = now + (stretch->sleep_seconds - covered_seconds(runner));
    const bool merged = is_merged(runner);
    switch (runner->state) {
    case WAKING:
        open_stretch(play, runner);
        if (!merged && wait_until(play, runner, HELD, now + runner->fixed_seconds))
            return false;
        /* fall through */
    case HELD:
        *turn = (struct bf_turn){.work_began = play->now};
        if (ask_devices(play, runner) || merged || bf_job_lone_seconds(&runner->job) > 0) {
            start_work(play, runner);
            return false;
        }
        /* fall through */
    case WORKING:
        turn->work_ended = play->now;
        runner->done += stretch->instructions;
        release(play, runner, (double)runner->done);
        if (merged) {
            turn->late_ticks = late_ticks(play, runner, now);
            break;
        }
        if (wait_until(play, runner, OUTSIDE, MAX(now + stretch->outside_seconds, input_due(runner))))
            return false;
        /* fall through */
    case OUTSIDE:
        turn->late_ticks = late_ticks(play, runner, ready);
        runner->asleep_seconds = now;
        if (wait_until(play, runner, SLEEPING, MAX(ready, tick_due(runner))))
            return false;
        /* fall through */
    case SLEEPING:
        if (covered_seconds(runner) > 0 &&
            wait_until(play, runner, DOZING, runner->asleep_seconds + stretch->sleep_seconds)) {
            g_array_append_vals(play->dozers, &(uint32_t){thread_of(play, runner)}, 1);
            return false;
        }
        break;
    default:
        break;
    }
    /* The next arrival is reckoned from the end of any wait for the outside. */
    if (stretch->outside_seconds > 0 && !(stretch->arrival_seconds > 0))
        runner->input_seconds = now;
    turn->ended = play->now;
    runner->stretch++;
    runner->job.stretch++;
    return true;
}

/* Runs a thread's next stretches until one must wait. */
static void run(struct play *play, struct runner *runner)
{
    do {
        enter(play, runner, WAKING);
        if (runner->stretch == runner->end) {
            finish(play, runner);
            return;
        }
    } while (!await(play, runner) && go_on(play, runner));
}

static void take_event(struct play *play, struct runner *runner)
{
    play->stage->steps += STEPS_PER_EVENT * play->stage->play_count;
    play->stage->stale |= play->lingering > 0;
    if (runner->state == WORKING) {
        catch_up(play, runner);
        double reached = milestone(runner);
        if (reached < 1) {
            runner->progress = MAX(runner->progress, reached);
            release(play, runner, runner->waiters.entries->key);
            plan(runner);
            return;
        }
        stop_work(play, runner);
    }
    if (go_on(play, runner))
        run(play, runner);
}

static void wake_dozers(struct play *play)
{
    for (unsigned i = 0; i < play->dozers->len; i++) {
        uint32_t thread = g_array_index(play->dozers, uint32_t, i);
        if (play->runners[thread].state == DOZING)
            set_event(&play->runners[thread], play->now.seconds);
    }
    g_array_set_size(play->dozers, 0);
}

static void advance(struct play *play, double until_seconds)
{
    double seconds = until_seconds - play->now.seconds;
    double unused = 1 - play->busy_cores * play->player.tenant.instances / play->stage->machine->cores;
    unused = play->in_state[WAKING] || play->in_state[HELD] ? 0 : MAX(unused, 0);
    double idle = seconds * MIN(unused, play->idle_share);
    bool for_port = play->device_shares[BF_DEVICE_NETWORK] > play->device_shares[BF_DEVICE_STORAGE];
    play->result.device_seconds[for_port ? BF_DEVICE_NETWORK : BF_DEVICE_STORAGE] +=
        seconds * MIN(unused, play->coreless_share) - idle;
    double outside = play->in_state[OUTSIDE] ? idle : idle * play->outside_share;
    play->result.outside_seconds += outside;
    play->result.sleep_seconds += idle - outside;
    play->now = (struct bf_run_clocks){until_seconds, play->now.core_seconds + seconds * play->busy_cores,
                                       play->now.idle_seconds + idle};
}

static void start(struct play *play)
{
    size_t stretches = 0;
    play->needed = 0;
    play->winding_down = false;
    for (unsigned i = 0; i < play->count; i++) {
        const struct bf_thread *thread = &g_array_index(play->player.trace->threads, struct bf_thread, i);
        const struct bf_stretch *first = (const struct bf_stretch *)thread->stretches->data;
        struct runner *runner = &play->runners[i];
        *runner = (struct runner){.job = runner->job,
                                  .listed = runner->listed,
                                  .waiters = runner->waiters,
                                  .play = play,
                                  .stretch = first,
                                  .end = first ? first + thread->stretches->len : NULL,
                                  .state = WAKING,
                                  .cut_off = thread->cut_off,
                                  .tick_seconds = NAN,
                                  .input_seconds = play->now.seconds};
        runner->job.tenant = &play->player.tenant;
        runner->job.stretch = stretches;
        stretches += thread->stretches->len;
        play->needed += !thread->cut_off;
    }
    play->in_state[FINISHED] = 0;
    play->in_state[WAKING] = play->count;
    if (!play->result.turns)
        play->result.turns = g_new0(struct bf_turn, stretches + 1);
    for (unsigned thread = 0; thread < play->count; thread++)
        run(play, &play->runners[thread]);
}

/* Waits for what is left in the buffers. A device that works while the program idles makes that time work too, so that
 * no rate can come out above the device's. */
static void settle_devices(struct play *play)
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

static void hand_over(struct play *play)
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
static void notice_end(struct play *play)
{
    while (play->in_state[FINISHED] == play->count) {
        hand_over(play);
        if (!play->player.repeats || !play->stage->awaited)
            return;
        play->player.repeats--;
        start(play);
    }
}

static bool woke_dozers(struct stage *stage)
{
    for (struct play *play = stage->plays; play < stage->plays + stage->play_count; play++) {
        if (play->dozers->len && !others_work(play)) {
            wake_dozers(play);
            return true;
        }
    }
    return false;
}

static void advance_all(struct stage *stage, double until_seconds)
{
    for (unsigned i = 0; i < stage->play_count; i++)
        advance(&stage->plays[i], until_seconds);
    stage->seconds = until_seconds;
}

static void run_until_stuck(struct stage *stage)
{
    while (stage->events.length && stage->awaited && stage->events_left) {
        double next = stage->events.entries->key, now = stage->seconds;
        if (next > now && woke_dozers(stage))
            continue;
        if (next > now && stage->stale &&
            (stage->steps >= stage->job_count || next - stage->shared_seconds > longest_stale_share * now)) {
            share(stage);
            continue;
        }
        if (next > now && isfinite(next)) {
            double filling = bf_queues_seconds_to_fill(&stage->queues);
            bf_queues_advance(&stage->queues, MIN(filling, next - now));
            advance_all(stage, MIN(now + filling, next));
            if (filling < next - now) {
                share(stage);
                continue;
            }
        }
        struct runner *runner = &stage->runners[bf_heap_pop(&stage->events)];
        stage->events_left--;
        take_event(runner->play, runner);
        notice_end(runner->play);
    }
}

/* Only a cycle leaves a thread waiting. Each is then let go, as often as it takes. */
static void run_to_the_end(struct stage *stage, unsigned threads)
{
    run_until_stuck(stage);
    for (struct runner *runner = stage->runners; runner < stage->runners + threads; runner++) {
        while (runner->state == AWAITING && stage->awaited && stage->events_left) {
            runner->play->player.repeats = 0;
            enter(runner->play, runner, WAKING);
            set_event(runner, stage->seconds);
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
    g_autofree struct play *plays = g_new(struct play, count);
    g_autofree struct runner *runners = g_new0(struct runner, threads + 1);
    g_autofree struct bf_job **jobs = g_new(struct bf_job *, threads);
    g_autofree unsigned *places = g_new0(unsigned, threads);
    struct stage stage = {.machine = machine,
                          .sharing = bf_sharing_new(machine, &stage.queues),
                          .queues = bf_queues_empty(),
                          .plays = plays,
                          .play_count = count,
                          .awaited = awaited,
                          .runners = runners,
                          .events.places = places,
                          .events_left = most_events,
                          .jobs = jobs,
                          .steps = FIRST_STEPS};
    for (unsigned i = 0, first = 0; i < count; first += plays[i++].count) {
        plays[i] = (struct play){.stage = &stage,
                                 .player = players[i],
                                 .prices = players[i].tenant.prices,
                                 .runners = runners + first,
                                 .count = players[i].trace->threads->len,
                                 .dozers = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                 .idle_share = 1,
                                 .coreless_share = 1,
                                 .first_run = &schedules[i]};
        if (plays[i].prices->has_io)
            bf_queues_admit(&stage.queues, &plays[i].prices->io);
    }
    for (unsigned i = 0; i < count; i++) {
        start(&plays[i]);
        notice_end(&plays[i]);
    }
    run_to_the_end(&stage, threads);

    for (unsigned i = 0; i < count; i++) {
        hand_over(&plays[i]);
        g_array_unref(plays[i].dozers);
        bf_schedule_clear(&plays[i].result);
    }
    for (unsigned thread = 0; thread < threads; thread++)
        g_free(runners[thread].waiters.entries);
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
