/* Running threads all advance at one speed, so a single clock of work, which counts the lone seconds that each has
 * been given, orders their events however often that speed changes. Timers are on the wall clock. */
#include "model/sched/schedule.h"

#include <stdbool.h>

enum action { START, WORK_DONE, HANDOFFS_DONE, OUTSIDE_DONE, SLEEP_DONE, AWAITED_WORK_DONE };

struct event {
    double key;
    uint32_t thread;
    enum action action;
};

struct heap {
    struct event *events;
    unsigned length, room;
};

struct runner {
    const struct bf_segment *segment, *end;
    struct bf_turn *turn; /* of `segment` */
    double instruction_seconds, handoff_instruction_seconds;
    uint64_t done; /* instructions before this segment, and its own too once it idles */
    bool waiting, running;
    double start_seconds, start_work; /* the two clocks when this segment began to run */
    double period_start_seconds, arrival_seconds;
    double earliest_seconds; /* while waiting: when the awaited thread's own handoffs let it get that far */
    struct heap waiters;     /* keyed by the instruction that each awaits, beyond the running segment */
};

struct replay {
    struct runner *runners;
    unsigned count;
    struct bf_pace pace;
    struct heap by_work, by_time;
    double work;
    double core_share; /* a third clock: the time on a core that each running thread has had */
    unsigned running, sleeping, outside;
    struct bf_schedule result; /* its `seconds` is the wall clock */
};

static void push(struct heap *heap, double key, uint32_t thread, enum action action)
{
    if (heap->length == heap->room) {
        heap->room = 2 * heap->room + 4;
        heap->events = g_renew(struct event, heap->events, heap->room);
    }
    unsigned at = heap->length++;
    for (; at && heap->events[(at - 1) / 2].key > key; at = (at - 1) / 2)
        heap->events[at] = heap->events[(at - 1) / 2];
    heap->events[at] = (struct event){key, thread, action};
}

static struct event pop(struct heap *heap)
{
    struct event first = heap->events[0], last = heap->events[--heap->length];
    unsigned at = 0;
    for (unsigned child; (child = 2 * at + 1) < heap->length; at = child) {
        child += child + 1 < heap->length && heap->events[child + 1].key < heap->events[child].key;
        if (last.key <= heap->events[child].key)
            break;
        heap->events[at] = heap->events[child];
    }
    heap->events[at] = last;
    return first;
}

/* Handoffs are spread through a segment, so they set the soonest time at which it can get this far. They overlap any
 * wait for a core: on one core, the other thread's turn is the very reason for that wait. */
static double soonest_seconds(const struct replay *replay, const struct runner *runner, uint64_t instructions)
{
    const struct bf_segment *segment = runner->segment;
    if (!segment->handoff_instructions)
        return runner->start_seconds;
    double share = segment->instructions ? (double)instructions / segment->instructions : 1;
    double work = instructions * runner->instruction_seconds +
                  share * segment->handoff_instructions * runner->handoff_instruction_seconds;
    return runner->start_seconds + work / replay->pace.pace[0];
}

/* Nothing interrupts a running segment, so the moment at which it passes each instruction is already known. */
static void serve_waiters(struct replay *replay, struct runner *runner)
{
    uint64_t reach = runner->done + runner->segment->instructions;
    while (runner->waiters.length && runner->waiters.events[0].key <= (double)reach) {
        uint32_t thread = pop(&runner->waiters).thread;
        struct runner *waiter = &replay->runners[thread];
        if (!waiter->waiting || waiter->segment->after_thread != runner - replay->runners)
            continue;
        uint64_t instructions = CLAMP(waiter->segment->after_instructions, runner->done, reach) - runner->done;
        waiter->waiting = false;
        waiter->earliest_seconds = soonest_seconds(replay, runner, instructions);
        push(&replay->by_work, runner->start_work + instructions * runner->instruction_seconds, thread,
             AWAITED_WORK_DONE);
    }
}

static void start(struct replay *replay, uint32_t thread)
{
    struct runner *runner = &replay->runners[thread];
    runner->waiting = false;
    runner->running = true;
    runner->start_seconds = replay->result.seconds;
    runner->start_work = replay->work;
    *runner->turn = (struct bf_turn){.start_seconds = runner->start_seconds, .core_seconds = -replay->core_share};
    if (isnan(runner->period_start_seconds))
        runner->period_start_seconds = runner->start_seconds;
    replay->running++;
    push(&replay->by_work, replay->work + runner->segment->instructions * runner->instruction_seconds, thread,
         WORK_DONE);
    serve_waiters(replay, runner);
}

static void await(struct replay *replay, uint32_t thread)
{
    struct runner *runner = &replay->runners[thread];
    if (runner->segment == runner->end)
        return;
    uint32_t other = runner->segment->after_thread;
    if (other >= replay->count || other == thread ||
        replay->runners[other].done >= runner->segment->after_instructions) {
        start(replay, thread);
        return;
    }
    struct runner *awaited = &replay->runners[other];
    runner->waiting = true;
    push(&awaited->waiters, runner->segment->after_instructions, thread, START);
    if (awaited->running)
        serve_waiters(replay, awaited);
}

/* True if a timer was needed. Otherwise the time has come already. */
static bool put_off(struct replay *replay, double until_seconds, uint32_t thread, enum action action)
{
    if (!(until_seconds > replay->result.seconds))
        return false;
    push(&replay->by_time, until_seconds, thread, action);
    return true;
}

static void act(struct replay *replay, uint32_t thread, enum action action)
{
    struct runner *runner = &replay->runners[thread];
    const struct bf_segment *segment = runner->segment;
    double now = replay->result.seconds;
    switch (action) {
    case AWAITED_WORK_DONE:
        if (put_off(replay, runner->earliest_seconds, thread, START))
            return;
        /* fall through */
    case START:
        start(replay, thread);
        return;
    case WORK_DONE:
        replay->running--;
        runner->turn->core_seconds += replay->core_share;
        if (put_off(replay, soonest_seconds(replay, runner, segment->instructions), thread, HANDOFFS_DONE))
            return;
        /* fall through */
    case HANDOFFS_DONE:
        runner->running = false;
        runner->turn->idle_from_seconds = now;
        runner->done += segment->instructions;
        replay->outside++;
        if (put_off(replay, MAX(now + segment->outside_seconds, runner->arrival_seconds + segment->arrival_seconds),
                    thread, OUTSIDE_DONE))
            return;
        /* fall through */
    case OUTSIDE_DONE:
        replay->outside--;
        if (segment->outside_seconds > 0 || segment->arrival_seconds > 0)
            runner->arrival_seconds = now;
        replay->sleeping++;
        if (put_off(replay, MAX(now + segment->sleep_seconds, runner->period_start_seconds + segment->period_seconds),
                    thread, SLEEP_DONE))
            return;
        /* fall through */
    case SLEEP_DONE:
        replay->sleeping--;
        if (segment->period_seconds > 0)
            runner->period_start_seconds = now;
        runner->turn++->end_seconds = now;
        runner->segment++;
        await(replay, thread);
    }
}

/* Moves both clocks on to the next event, and takes it. */
static struct event advance(struct replay *replay)
{
    struct bf_schedule *result = &replay->result;
    unsigned cores = MIN(replay->running, replay->pace.cores);
    double speed = cores ? replay->pace.pace[cores - 1] / replay->running : 0;
    double work_left = replay->by_work.length ? replay->by_work.events[0].key - replay->work : INFINITY;
    double to_work = cores ? work_left / speed : replay->by_work.length ? 0 : INFINITY;
    double to_timer = replay->by_time.length ? replay->by_time.events[0].key - result->seconds : INFINITY;
    bool timer = replay->by_time.length && (!replay->by_work.length || to_timer < to_work);

    double seconds = MAX(timer ? to_timer : to_work, 0);
    result->seconds += seconds;
    result->core_seconds += seconds * cores;
    replay->work += seconds * speed;
    replay->core_share += cores ? seconds * cores / replay->running : 0;
    if (!cores && replay->outside)
        result->outside_seconds += seconds;
    else if (!cores && replay->sleeping)
        result->sleep_seconds += seconds;
    return pop(timer ? &replay->by_time : &replay->by_work);
}

static void run_until_stuck(struct replay *replay)
{
    while (replay->by_work.length || replay->by_time.length) {
        struct event event = advance(replay);
        act(replay, event.thread, event.action);
    }
}

static void prepare(struct replay *replay, const GArray *threads, const double *thread_seconds, struct bf_turn *turns)
{
    double all_seconds = 0, all_instructions = 0;
    for (unsigned i = 0; i < threads->len; i++) {
        all_seconds += thread_seconds[i];
        all_instructions += g_array_index(threads, struct bf_thread, i).instructions;
    }
    for (unsigned i = 0; i < threads->len; i++) {
        const struct bf_thread *thread = &g_array_index(threads, struct bf_thread, i);
        const struct bf_segment *segments = (const struct bf_segment *)thread->segments->data;
        replay->runners[i] =
            (struct runner){.segment = segments,
                            .turn = turns,
                            .end = segments ? segments + thread->segments->len : NULL,
                            .instruction_seconds = thread_seconds[i] / MAX(thread->instructions, 1),
                            .handoff_instruction_seconds =
                                (all_seconds - thread_seconds[i]) / MAX(all_instructions - thread->instructions, 1),
                            .period_start_seconds = NAN};
        turns += thread->segments->len;
    }
}

struct bf_turn *bf_turns_new(const struct bf_trace *trace)
{
    size_t count = 1;
    for (unsigned i = 0; i < trace->threads->len; i++)
        count += g_array_index(trace->threads, struct bf_thread, i).segments->len;
    return g_new0(struct bf_turn, count);
}

struct bf_schedule bf_schedule_run(const struct bf_trace *trace, const double *thread_seconds, struct bf_pace pace,
                                   struct bf_turn *turns)
{
    g_autofree struct bf_turn *unwanted = turns ? NULL : bf_turns_new(trace);
    struct replay replay = {.count = trace->threads->len, .pace = pace};
    replay.runners = g_new(struct runner, replay.count);
    prepare(&replay, trace->threads, thread_seconds, turns ? turns : unwanted);
    for (uint32_t thread = 0; thread < replay.count; thread++)
        await(&replay, thread);
    run_until_stuck(&replay);

    /* Only a cycle leaves a thread waiting. Each is then let go, as often as it takes. */
    for (uint32_t thread = 0; thread < replay.count; thread++) {
        while (replay.runners[thread].waiting) {
            start(&replay, thread);
            run_until_stuck(&replay);
        }
    }

    for (uint32_t thread = 0; thread < replay.count; thread++)
        g_free(replay.runners[thread].waiters.events);
    g_free(replay.runners);
    g_free(replay.by_work.events);
    g_free(replay.by_time.events);
    return replay.result;
}
