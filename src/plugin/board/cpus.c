#include "plugin/board/cpus.h"

#include <sched.h>

/* Shorter than Linux's, so that over any stretch that matters the sharing is even. */
enum { TIME_SLICE = 500000 };
/* In place of a CPU's number. */
enum { QUEUED = -1, UNSEATED = -2 };

unsigned bf_cpus_cluster(const struct bf_hardware *hardware, int cpu)
{
    unsigned cluster = 0;
    while (cpu >= 0 && (unsigned)cpu < hardware->clusters[cluster].first_cpu)
        cluster++;
    return cluster;
}

static bool may_use(const struct bf_actor *actor, int cpu)
{
    return actor->affinity >> (cpu % 64) & 1;
}

static void seat(struct bf_turns *turns, struct bf_actor *actor, int cpu, int64_t time)
{
    turns->cpus[cpu] = (int)(actor - turns->actors);
    actor->cpu = actor->last_cpu = cpu;
    actor->on_cpu_since = actor->time = MAX(actor->time, time);
}

static void enqueue(struct bf_turns *turns, struct bf_actor *actor)
{
    actor->cpu = QUEUED;
    actor->order = ++turns->orders;
    turns->queued++;
}

static bool has_had_its_share(const struct bf_actor *actor)
{
    return actor->spinning || (actor->policy != SCHED_FIFO && actor->time - actor->on_cpu_since >= TIME_SLICE);
}

static bool must_give_way(const struct bf_actor *actor, const struct bf_actor *to)
{
    return to->priority > actor->priority || (to->priority == actor->priority && has_had_its_share(actor));
}

static int free_cpu(const struct bf_live_board *board, const struct bf_actor *actor)
{
    for (unsigned i = 0; i < board->hardware->cluster_count; i++) {
        const struct bf_virtual_cluster *cluster = &board->hardware->clusters[i];
        int found = -1;
        for (int cpu = (int)cluster->first_cpu; cpu < (int)(cluster->first_cpu + cluster->cpus); cpu++)
            if (board->turns->cpus[cpu] < 0 && may_use(actor, cpu) && (found < 0 || cpu == actor->last_cpu))
                found = cpu;
        if (found >= 0)
            return found;
    }
    return -1;
}

void bf_cpus_take(struct bf_live_board *board, struct bf_actor *actor)
{
    struct bf_turns *turns = board->turns;
    int cpu = free_cpu(board, actor);
    if (cpu >= 0) {
        seat(turns, actor, cpu, 0);
        return;
    }
    struct bf_actor *victim = NULL;
    for (cpu = 0; cpu < (int)board->hardware->cpus; cpu++) {
        struct bf_actor *other = may_use(actor, cpu) ? &turns->actors[turns->cpus[cpu]] : NULL;
        if (other && !bf_turns_is_holder(turns, other) && must_give_way(other, actor) &&
            (!victim || other->priority < victim->priority))
            victim = other;
    }
    if (victim)
        seat(turns, actor, victim->cpu, victim->spinning ? 0 : victim->time);
    enqueue(turns, victim ? victim : actor);
}

static struct bf_actor *first_queued(struct bf_turns *turns, int cpu)
{
    struct bf_actor *first = NULL;
    for (unsigned i = 0; turns->queued > 0 && i < turns->count; i++) {
        struct bf_actor *actor = bf_turns_actor(turns, i);
        if (actor->state == BF_ACTOR_READY && actor->cpu == QUEUED && may_use(actor, cpu) &&
            (!first || actor->priority > first->priority ||
             (actor->priority == first->priority && actor->order < first->order)))
            first = actor;
    }
    return first;
}

void bf_cpus_leave(struct bf_live_board *board, struct bf_actor *actor)
{
    struct bf_turns *turns = board->turns;
    int cpu = actor->cpu;
    actor->cpu = UNSEATED;
    if (cpu < 0) {
        turns->queued--;
        return;
    }
    struct bf_actor *next = first_queued(turns, cpu);
    turns->cpus[cpu] = -1;
    if (next) {
        turns->queued--;
        seat(turns, next, cpu, actor->time);
        return;
    }
    unsigned slower = board->hardware->clusters[bf_cpus_cluster(board->hardware, cpu)].first_cpu;
    for (unsigned other = 0; other < slower; other++) {
        if (turns->cpus[other] >= 0 && may_use(next = &turns->actors[turns->cpus[other]], cpu)) {
            bf_cpus_leave(board, next);
            if (turns->cpus[cpu] < 0)
                seat(turns, next, cpu, 0);
            else
                bf_cpus_take(board, next);
            return;
        }
    }
}

void bf_cpus_share(struct bf_live_board *board, struct bf_actor *actor)
{
    struct bf_turns *turns = board->turns;
    struct bf_actor *next = actor->cpu >= 0 ? first_queued(turns, actor->cpu) : NULL;
    if (next && must_give_way(actor, next)) {
        turns->queued--;
        seat(turns, next, actor->cpu, actor->time);
        enqueue(turns, actor);
    }
}

void bf_cpus_yield(struct bf_live_board *board, struct bf_actor *actor)
{
    actor->spinning = true;
    bf_cpus_share(board, actor);
    actor->spinning = false;
    board->turns->attention |= actor->cpu < 0;
}

int64_t bf_cpus_slice_end(const struct bf_turns *turns, const struct bf_actor *actor)
{
    if (turns->queued == 0)
        return BF_NEVER;
    int64_t end = actor->on_cpu_since + TIME_SLICE;
    return end > actor->time ? end : actor->time + TIME_SLICE;
}
