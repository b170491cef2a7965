/* cast.h: the players of one play. Most are sketches: short logs that are written for it, from an outline. */
#pragma once

#include "model/plan/outline.h"

struct bf_cast;
struct bf_sketch;

/* Borrows the machine. Those that are added first get the fastest cores. */
struct bf_cast *bf_cast_new(const struct bf_topology *machine);
void bf_cast_free(struct bf_cast *cast);

/* Borrows its log and prices. Returns its index. */
unsigned bf_cast_add(struct bf_cast *cast, struct bf_player player);
/* Adds a player with an empty log, whose work is priced as the outline's usual work is. The cast owns the sketch. */
struct bf_sketch *bf_cast_sketch(struct bf_cast *cast, struct bf_outline *outline, enum bf_grade grade,
                                 struct bf_player player);
unsigned bf_cast_size(const struct bf_cast *cast);

/* Later stretches go to this new thread. */
void bf_sketch_add_thread(struct bf_sketch *sketch);
void bf_sketch_add(struct bf_sketch *sketch, struct bf_stretch stretch, double work_seconds);
/* The latest stretch asks this of the devices. */
void bf_sketch_ask(struct bf_sketch *sketch, struct bf_io_demand demand);

/* Once only. Returns a schedule for each player, which the cast owns. */
const struct bf_schedule *bf_cast_play(struct bf_cast *cast, uint64_t most_events);
