/* Each thread has at most one event to come: a timer, or the point of its work that is next awaited. Between events,
 * working threads advance at constant rates, which are shared out anew once all of an instant's events are taken. */
#include "model/sched/scheduler.h"

#include "model/sched/heap.h"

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

struct play {
    const struct bf_topology *machine;
    const struct bf_prices *prices;
    struct bf_sharing *sharing;
    struct runner *runners;
    unsigned count, in_state[STATE_COUNT], lingering;
    unsigned needed;   /* threads that are neither cut off nor finished */
    bool winding_down; /* there were some, and are none */
    struct bf_heap events;
    GArray *dozers; /* uint32_t */

    struct bf_job **jobs; /* those that work, and some that have stopped since they were last shared among */
    unsigned job_count;
    uint64_t arrivals;
    bool stale;
    double steps, shared_seconds;
    double busy_cores, idle_share, outside_share; /* the last is a part of the idle time */

    struct bf_run_clocks now;
    struct bf_schedule result;
};

static uint32_t thread_of(const struct play *play, const struct runner *runner)
{
    return (uint32_t)(runner - play->runners);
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
    bf_heap_put(&play->events, thread_of(play, runner), seconds);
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

static void plan(struct play *play, struct runner *runner)
{
    double left = milestone(runner) - runner->progress;
    bf_heap_put(&play->events, thread_of(play, runner), runner->since_seconds + (left > 0 ? left / runner->rate : 0));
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
    if (is_merged(runner) && !job->starved) {
        double idle = MAX(job->wait_seconds, job->least_seconds - job->work_seconds) - runner->fixed_seconds;
        runner->idle_share = MAX(idle, 0) * job->rate;
        double outside = stretch->outside_seconds + stretch->arrival_seconds;
        if (outside > 0)
            play->outside_share =
                fmax(play->outside_share, outside / (outside + stretch->sleep_seconds + stretch->period_seconds));
    }
    play->busy_cores += runner->core_share;
    play->idle_share = MIN(play->idle_share, runner->idle_share);
    plan(play, runner);
}

static void share(struct play *play)
{
    unsigned count = 0;
    for (unsigned i = 0; i < play->job_count; i++) {
        struct runner *runner = (struct runner *)play->jobs[i];
        runner->listed = runner->state == WORKING;
        if (!runner->listed)
            continue;
        catch_up(play, runner);
        set_waits(play, runner);
        play->jobs[count++] = &runner->job;
    }
    play->job_count = count;
    play->steps -= count;
    play->stale = false;
    play->shared_seconds = play->now.seconds;
    play->busy_cores = play->outside_share = 0;
    play->idle_share = 1;
    if (count)
        bf_share(play->sharing, play->jobs, count);
    for (unsigned i = 0; i < count; i++)
        adopt_rate(play, (struct runner *)play->jobs[i]);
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
        job->arrival = play->arrivals++;
        play->jobs[play->job_count++] = job;
    }
    job->cpus = bf_sharing_cpus(play->sharing, stretch->cpus);
    job->priority = stretch->priority;
    job->lock = stretch->instructions ? stretch->lock : 0;
    job->locked_share = job->lock ? fmin((double)stretch->locked_instructions / (double)stretch->instructions, 1) : 0;
    job->work_seconds = play->prices->alone[job->stretch].seconds;
    runner->progress = 0;
    runner->since_seconds = play->now.seconds;
    set_waits(play, runner);

    double free_cores = MAX((double)play->machine->cores / play->machine->instances - play->busy_cores, 0);
    job->rate = 1 / bf_job_seconds(job);
    job->starved = job->rate * job->work_seconds > free_cores;
    if (job->starved)
        job->rate = free_cores / job->work_seconds;
    adopt_rate(play, runner);
    play->stale = true;
}

static void stop_work(struct play *play, struct runner *runner)
{
    play->lingering -= runner->lingers;
    play->busy_cores = MAX(play->busy_cores - runner->core_share, 0);
    play->stale = true;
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
        bf_heap_put(&play->events, thread, play->now.seconds + delay);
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
        plan(play, other);
    return true;
}

static void open_stretch(const struct play *play, struct runner *runner)
{
    const struct bf_stretch *stretch = runner->stretch;
    double crowd = (double)stretch->crowd_instructions * play->machine->instances / play->machine->cores;
    runner->fixed_seconds = MAX((double)stretch->handoff_instructions, crowd) * play->prices->instruction_seconds +
                            (double)stretch->wakeups * play->prices->wakeup_seconds;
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
    double slack = stretch->period_seconds - runner->job.work_seconds - runner->job.wait_seconds;
    late = MAX(late, runner->behind_seconds);
    return late > rounding ? (double)stretch->ticks * (slack > late ? late / slack : 1) : 0;
}

static void finish(struct play *play, struct runner *runner)
{
    enter(play, runner, FINISHED);
    release(play, runner, INFINITY);
    if (runner->cut_off || --play->needed)
        return;
    play->winding_down = play->stale = true;
    for (uint32_t thread = 0; thread < play->count; thread++)
        if (play->runners[thread].state >= OUTSIDE && play->runners[thread].state <= DOZING)
            bf_heap_put(&play->events, thread, play->now.seconds);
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
        if (merged || play->prices->alone[runner->job.stretch].seconds > 0) {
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
    play->steps += STEPS_PER_EVENT;
    play->stale |= play->lingering > 0;
    if (runner->state == WORKING) {
        catch_up(play, runner);
        double reached = milestone(runner);
        if (reached < 1) {
            runner->progress = MAX(runner->progress, reached);
            release(play, runner, runner->waiters.entries->key);
            plan(play, runner);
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
            bf_heap_put(&play->events, thread, play->now.seconds);
    }
    g_array_set_size(play->dozers, 0);
}

static void advance(struct play *play, double until_seconds)
{
    double seconds = until_seconds - play->now.seconds;
    double unused = 1 - play->busy_cores * play->machine->instances / play->machine->cores;
    double idle = play->in_state[WAKING] || play->in_state[HELD] ? 0 : seconds * CLAMP(unused, 0, play->idle_share);
    double outside = play->in_state[OUTSIDE] ? idle : idle * play->outside_share;
    play->result.outside_seconds += outside;
    play->result.sleep_seconds += idle - outside;
    play->now = (struct bf_run_clocks){until_seconds, play->now.core_seconds + seconds * play->busy_cores,
                                       play->now.idle_seconds + idle};
}

static void run_until_stuck(struct play *play)
{
    while (play->events.length) {
        double next = play->events.entries->key, now = play->now.seconds;
        if (next > now && play->dozers->len && !others_work(play)) {
            wake_dozers(play);
        } else if (next > now && play->stale &&
                   (play->steps >= play->job_count || next - play->shared_seconds > longest_stale_share * now)) {
            share(play);
        } else {
            if (next > now && isfinite(next))
                advance(play, next);
            take_event(play, &play->runners[bf_heap_pop(&play->events)]);
        }
    }
}

static void prepare(struct play *play, const struct bf_trace *trace)
{
    size_t stretches = 0;
    for (unsigned i = 0; i < play->count; i++) {
        const struct bf_thread *thread = &g_array_index(trace->threads, struct bf_thread, i);
        const struct bf_stretch *first = (const struct bf_stretch *)thread->stretches->data;
        play->runners[i] = (struct runner){.job.stretch = stretches,
                                           .stretch = first,
                                           .end = first ? first + thread->stretches->len : NULL,
                                           .state = WAKING,
                                           .cut_off = thread->cut_off,
                                           .tick_seconds = NAN};
        stretches += thread->stretches->len;
        play->needed += !thread->cut_off;
    }
    play->in_state[WAKING] = play->count;
    play->result.turns = g_new(struct bf_turn, stretches + 1);
}

struct bf_schedule bf_schedule_of(const struct bf_trace *trace, const struct bf_topology *machine,
                                  const struct bf_prices *prices)
{
    unsigned count = trace->threads->len;
    g_autofree struct runner *runners = g_new(struct runner, count);
    g_autofree struct bf_job **jobs = g_new(struct bf_job *, count);
    g_autofree unsigned *places = g_new0(unsigned, count);
    g_autoptr(GArray) dozers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct play play = {.machine = machine,
                        .prices = prices,
                        .sharing = bf_sharing_new(machine, prices),
                        .runners = runners,
                        .count = count,
                        .events.places = places,
                        .dozers = dozers,
                        .jobs = jobs,
                        .steps = FIRST_STEPS,
                        .idle_share = 1};
    prepare(&play, trace);
    for (unsigned thread = 0; thread < count; thread++)
        run(&play, &runners[thread]);
    run_until_stuck(&play);

    /* Only a cycle leaves a thread waiting. Each is then let go, as often as it takes. */
    for (uint32_t thread = 0; thread < count; thread++) {
        while (runners[thread].state == AWAITING) {
            enter(&play, &runners[thread], WAKING);
            bf_heap_put(&play.events, thread, play.now.seconds);
            run_until_stuck(&play);
        }
    }

    for (unsigned thread = 0; thread < count; thread++)
        g_free(runners[thread].waiters.entries);
    g_free(play.events.entries);
    bf_sharing_free(play.sharing);
    play.result.seconds = play.now.seconds;
    play.result.core_seconds = play.now.core_seconds;
    return play.result;
}

void bf_schedule_clear(struct bf_schedule *schedule)
{
    g_clear_pointer(&schedule->turns, g_free);
}
