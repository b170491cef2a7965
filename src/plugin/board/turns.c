#include "plugin/board/turns.h"

#include "plugin/board/cpus.h"
#include "plugin/log/hub.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The slack shrinks by the first factor at a conflict, and grows by one part in the second at each turn. */
enum { TIGHTENING = 4, RELAXING = 16 };
/* A change of turns costs as much as tracing thousands of instructions. A run that has had many has more slack, and its
 * threads still meet often enough for the share of their time that they lose to be right. */
enum { FREE_TURNS = 50000, INSTRUCTIONS_PER_TURN = 5000, THRIFTY_SLACK = 5000 };
/* On the host's clock a quantum holds few instructions, and ordering threads closely would gain nothing. */
enum { HOST_QUANTUM = 1000000 };
/* A program that only ever sleeps must not run the clock out. */
static const int64_t longest_skipped_time = 366LL * 24 * 3600 * 1000000000;

void bf_turns_ring(struct bf_actor *actor)
{
    if (!actor)
        return;
    actor->bell++;
    syscall(SYS_futex, &actor->bell, FUTEX_WAKE, 1, NULL, NULL, 0);
}

void bf_turns_init(struct bf_live_board *board)
{
    struct bf_turns *turns = board->turns;
    for (clockid_t clock = 0; clock < BF_CLOCKS; clock++) {
        struct timespec now = {0};
        clock_gettime(clock, &now);
        turns->epochs[clock] = now.tv_sec * 1000000000LL + now.tv_nsec / 1000 * 1000;
    }
    for (int cpu = 0; cpu < BF_MAX_CPUS; cpu++)
        turns->cpus[cpu] = -1;
    turns->watcher = getpid();
    turns->host_offset = turns->epochs[CLOCK_MONOTONIC];
    turns->slack = turns->quantum = turns->has_host_clock ? HOST_QUANTUM : BF_QUANTUM;
    turns->holder = turns->timekeeper = -1;
    bf_turns_add(board, &(struct bf_actor){.affinity = BF_ANY_CPU}, 0);
    bf_turns_pass(board);
}

void bf_turns_expect(struct bf_turns *turns, int64_t time)
{
    turns->limit = MIN(turns->limit, time);
    turns->next_event = MIN(turns->next_event, time);
}

struct bf_actor *bf_turns_add(struct bf_live_board *board, const struct bf_actor *parent, int64_t time)
{
    struct bf_turns *turns = board->turns;
    if (turns->count == BF_MAX_ACTORS)
        return NULL;
    if (turns->count == turns->slots) {
        turns->living[turns->slots] = turns->slots;
        turns->slots++;
    }
    struct bf_actor *actor = bf_turns_actor(turns, turns->count++);
    *actor = (struct bf_actor){.bell = actor->bell,
                               .time = time,
                               .cpu = -1,
                               .last_cpu = -1,
                               .affinity = parent->affinity,
                               .policy = parent->policy,
                               .priority = parent->priority,
                               .alarm = BF_NEVER};
    bf_turns_resume(board, actor);
    return actor;
}

struct bf_actor *bf_turns_find(struct bf_turns *turns, pid_t tid)
{
    for (unsigned i = 0; i < turns->count; i++)
        if (bf_turns_actor(turns, i)->tid == tid)
            return bf_turns_actor(turns, i);
    return NULL;
}

/* The board's present moves on. */
static void advance(struct bf_turns *turns, int64_t time, bool is_idle)
{
    if (time <= turns->now)
        return;
    turns->idle_time += is_idle ? time - turns->now : 0;
    turns->now = time;
}

void bf_turns_stop(struct bf_live_board *board, struct bf_actor *actor, enum bf_actor_state state)
{
    if (actor->state == BF_ACTOR_READY) {
        if (bf_turns_is_holder(board->turns, actor))
            advance(board->turns, MIN(actor->time, board->turns->next_event), false);
        bf_cpus_leave(board, actor);
        board->turns->attention = true;
    }
    actor->state = state;
    actor->spinning = false;
}

void bf_turns_resume(struct bf_live_board *board, struct bf_actor *actor)
{
    actor->state = BF_ACTOR_READY;
    bf_cpus_take(board, actor);
    board->turns->attention = true;
}

void bf_turns_remove(struct bf_live_board *board, struct bf_actor *actor)
{
    struct bf_turns *turns = board->turns;
    if (actor->state == BF_ACTOR_GONE)
        return;
    bf_turns_stop(board, actor, BF_ACTOR_GONE);
    unsigned place = 0;
    while (bf_turns_actor(turns, place) != actor)
        place++;
    turns->living[place] = turns->living[--turns->count];
    turns->living[turns->count] = (uint16_t)(actor - turns->actors);
}

void bf_turns_remove_process(struct bf_live_board *board, pid_t pid, const struct bf_actor *survivor)
{
    for (unsigned i = board->turns->count; i-- > 0;) {
        struct bf_actor *actor = bf_turns_actor(board->turns, i);
        if (actor->pid == pid && actor != survivor)
            bf_turns_remove(board, actor);
    }
}

void bf_turns_prod(struct bf_live_board *board, struct bf_actor *actor, int64_t time, const struct bf_prod *prod)
{
    time = MAX(time, actor->time);
    if (actor->state != BF_ACTOR_BLOCKED || time >= actor->prodded_at)
        return;
    actor->prodded_at = time;
    actor->prod = *prod;
    bf_turns_expect(board->turns, time);
}

void bf_turns_announce(struct bf_live_board *board, uint64_t events, pid_t pid, int64_t time,
                       const struct bf_prod *prod)
{
    for (unsigned i = 0; i < board->turns->count; i++) {
        struct bf_actor *actor = bf_turns_actor(board->turns, i);
        if ((actor->interests & events) || actor->pid == pid || pid == BF_EVERY_PROCESS)
            bf_turns_prod(board, actor, time, prod);
    }
}

void bf_turns_poke(struct bf_turns *turns, struct bf_actor *actor)
{
    if (actor->state != BF_ACTOR_BLOCKED || actor->prodded_at != BF_NEVER)
        return;
    actor->poked = true;
    turns->attention = true;
}

void bf_turns_tighten(struct bf_turns *turns)
{
    bool is_costly = turns->turn_count > FREE_TURNS + turns->instructions / INSTRUCTIONS_PER_TURN;
    if (!turns->has_host_clock)
        turns->slack = MAX(turns->slack / TIGHTENING, is_costly ? THRIFTY_SLACK : BF_LEAST_SLACK);
}

/* When the actor would next do something. */
static int64_t due(const struct bf_actor *actor)
{
    if (actor->state == BF_ACTOR_READY)
        return actor->cpu >= 0 ? actor->time : BF_NEVER;
    return actor->state == BF_ACTOR_BLOCKED ? MIN(actor->prodded_at, MIN(actor->until, actor->alarm)) : BF_NEVER;
}

struct choice {
    struct bf_actor *actor; /* NULL if none will ever be due */
    int64_t time;
    bool any_ready, any_working, any_outside, any_poked, any_device;
};

static struct choice choose(struct bf_turns *turns)
{
    struct choice choice = {.time = BF_NEVER};
    for (unsigned i = 0; i < turns->count; i++) {
        struct bf_actor *actor = bf_turns_actor(turns, i);
        int64_t time = due(actor);
        if (time < choice.time) {
            choice.actor = actor;
            choice.time = time;
        }
        choice.any_ready |= actor->state == BF_ACTOR_READY;
        choice.any_working |= (actor->state == BF_ACTOR_READY && !actor->spinning) || actor->awaits_device;
        choice.any_device |= actor->awaits_device;
        choice.any_outside |=
            actor->state == BF_ACTOR_AWAY || (actor->state == BF_ACTOR_BLOCKED && actor->may_be_outside);
        choice.any_poked |= actor->poked;
    }
    return choice;
}

static void answer_pokes(struct bf_live_board *board)
{
    for (unsigned i = 0; i < board->turns->count; i++) {
        struct bf_actor *actor = bf_turns_actor(board->turns, i);
        /* One that has been prodded will look anyway, and that cause is the better one. */
        if (atomic_exchange(&actor->poked, false) && actor->prodded_at == BF_NEVER)
            bf_turns_prod(board, actor, board->turns->now, &(struct bf_prod){0});
    }
}

/* Before time is skipped, each wait that some unforeseen event may have ended is tried again. */
static bool prod_the_unsure(struct bf_live_board *board)
{
    struct bf_turns *turns = board->turns;
    bool any = false;
    for (unsigned i = 0; i < turns->count; i++) {
        struct bf_actor *actor = bf_turns_actor(turns, i);
        if (actor->state == BF_ACTOR_BLOCKED && actor->is_unsure && actor->probed_events != turns->events &&
            actor->prodded_at == BF_NEVER) {
            bf_turns_prod(board, actor, turns->now, &(struct bf_prod){.moment = turns->last_event});
            any = true;
        }
    }
    return any;
}

struct bf_instant bf_turns_now(struct bf_live_board *board)
{
    struct bf_turns *turns = board->turns;
    if (turns->waits)
        advance(turns, MIN(bf_host_time() - turns->host_offset, turns->wait_end), true);
    return (struct bf_instant){turns->now, turns->idle_time};
}

/* True if the board has to wait for the host's clock to get as far. */
static bool wait_until(struct bf_live_board *board, int64_t time, const struct choice *choice)
{
    struct bf_turns *turns = board->turns;
    bool in_real_time = turns->has_host_clock || turns->meets_outside || choice->any_outside ||
                        time > longest_skipped_time || board->run->hub.closed || board->run->hub.command_ended;
    if (!in_real_time)
        return false;
    if (!turns->waits && !turns->has_host_clock)
        turns->host_offset = bf_host_time() - turns->now;
    bool is_new = !turns->waits || turns->wait_end != time;
    turns->waits = true;
    turns->wait_end = time;
    if (bf_turns_now(board).time >= time)
        return false;
    turns->holder = -1;
    turns->timekeeper = choice->actor ? (int)(choice->actor - turns->actors) : -1;
    if (is_new && choice->actor)
        bf_turns_ring(choice->actor);
    return true;
}

/* True if the turn has changed hands. */
static bool give_turn(struct bf_turns *turns, struct bf_actor *holder)
{
    turns->limit = MIN(MIN(turns->skip_time, turns->stop_time), bf_cpus_slice_end(turns, holder));
    turns->next_event = BF_NEVER;
    turns->bytes_per_ns = 0;
    turns->others_at_work = 0;
    for (unsigned i = 0; i < turns->count; i++) {
        const struct bf_actor *actor = bf_turns_actor(turns, i);
        int64_t time = actor == holder ? BF_NEVER : due(actor);
        if (time == BF_NEVER)
            continue;
        bool is_ready = actor->state == BF_ACTOR_READY;
        turns->limit = MIN(turns->limit, is_ready ? time + turns->quantum : time);
        if (!actor->spinning)
            turns->next_event = MIN(turns->next_event, time);
        turns->others_at_work += is_ready && !actor->spinning;
        turns->bytes_per_ns += is_ready && !actor->spinning ? actor->bytes_per_ns : 0;
    }
    turns->waits = false;
    if (bf_turns_is_holder(turns, holder))
        return false;
    turns->slack = MIN(turns->slack + turns->slack / RELAXING, turns->quantum);
    turns->turn_count++;
    turns->holder = (int)(holder - turns->actors);
    return true;
}

/* For --skip and --duration. */
static void cross_edge(struct bf_live_board *board)
{
    struct bf_turns *turns = board->turns;
    const struct bf_instant now = {turns->now, turns->idle_time};
    if (turns->skip_time < turns->stop_time) {
        bf_region_begin(board->run, now);
        turns->skip_time = BF_NEVER;
    } else {
        bf_region_end(board->run, now);
        turns->stop_time = BF_NEVER;
    }
}

struct bf_actor *bf_turns_pass(struct bf_live_board *board)
{
    struct bf_turns *turns = board->turns;
    if (turns->holder >= 0 && turns->actors[turns->holder].state == BF_ACTOR_READY)
        bf_cpus_share(board, &turns->actors[turns->holder]);
    bf_turns_now(board);
    for (;;) {
        turns->attention = false;
        struct choice choice = choose(turns);
        int64_t edge = MIN(turns->skip_time, turns->stop_time), time = MIN(choice.time, edge);
        if (choice.any_poked) {
            advance(turns, choice.any_ready ? time : 0, !choice.any_working);
            answer_pokes(board);
            continue;
        }
        if (!choice.any_ready && time > turns->now) {
            if (prod_the_unsure(board))
                continue;
            if (!choice.any_device && wait_until(board, time, &choice))
                return NULL;
        }
        advance(turns, time, !choice.any_working);
        if (choice.actor && choice.time < edge)
            return give_turn(turns, choice.actor) ? choice.actor : NULL;
        cross_edge(board);
    }
}

void bf_turns_release(struct bf_turns *turns)
{
    if (turns->released)
        return;
    if (!turns->has_host_clock)
        turns->host_offset = bf_host_time() - MAX(turns->now, MAX(turns->latest_time, turns->last_reading));
    turns->released = true;
    for (unsigned i = 0; i < turns->count; i++)
        bf_turns_ring(bf_turns_actor(turns, i));
}

void bf_turns_refuse(struct bf_turns *turns)
{
    turns->was_refused = true;
    bf_turns_release(turns);
}
