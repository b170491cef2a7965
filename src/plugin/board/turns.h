/* turns.h: one thread runs at a time, across all processes: the earliest in board time, on the board's CPUs.
 *
 * So what a program does depends neither on the host's cores nor on its load. Every function
 * needs the hub's lock, unless it says otherwise. */
#pragma once

#include "plugin/board/actors.h"
#include "plugin/log/region.h"

/* These two need no lock. The first makes the actor that is to run the command, and gives it the turn. */
void bf_turns_init(struct bf_live_board *board);
void bf_turns_ring(struct bf_actor *actor); /* which may be NULL */

/* Like `parent`, and ready at `time`. NULL if there are too many. */
struct bf_actor *bf_turns_add(struct bf_live_board *board, const struct bf_actor *parent, int64_t time);
/* NULL if the thread is not on the board. */
struct bf_actor *bf_turns_find(struct bf_turns *turns, pid_t tid);
void bf_turns_remove(struct bf_live_board *board, struct bf_actor *actor);
/* Removes every thread of the process but `survivor`, which may be NULL. */
void bf_turns_remove_process(struct bf_live_board *board, pid_t pid, const struct bf_actor *survivor);

/* It gives up its CPU, for `state`. */
void bf_turns_stop(struct bf_live_board *board, struct bf_actor *actor, enum bf_actor_state state);
/* It wants a CPU again. */
void bf_turns_resume(struct bf_live_board *board, struct bf_actor *actor);
/* A blocked actor is to look again at `time`. */
void bf_turns_prod(struct bf_live_board *board, struct bf_actor *actor, int64_t time, const struct bf_prod *prod);
/* Prods those who wait for one of `events`, and all threads of `pid`. */
enum { BF_NO_PROCESS = -2, BF_EVERY_PROCESS = -1 };
void bf_turns_announce(struct bf_live_board *board, uint64_t events, pid_t pid, int64_t time,
                       const struct bf_prod *prod);
/* The actor is to look again as soon as may be. Needs no lock, and is safe in a signal handler. */
void bf_turns_poke(struct bf_turns *turns, struct bf_actor *actor);
/* The holder must give way by `time`. */
void bf_turns_expect(struct bf_turns *turns, int64_t time);
/* Threads have got in each other's way, so they are to keep closer together for a while. Needs only the turn. */
void bf_turns_tighten(struct bf_turns *turns);
/* Gives the turn to whoever is next. Only the holder may, or anyone while there is none. Returns the actor to
 * ring, or NULL. That is best done after unlocking, or it may take the host's core from one who has the lock. */
struct bf_actor *bf_turns_pass(struct bf_live_board *board);
/* The present, for one who does not hold the turn. */
struct bf_instant bf_turns_now(struct bf_live_board *board);
void bf_turns_release(struct bf_turns *turns);
/* Releases them before the end, since board time cannot be kept. */
void bf_turns_refuse(struct bf_turns *turns);
