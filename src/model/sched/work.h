/* work.h: how working threads get on, between one event and the next. */
#pragma once

#include "model/sched/stage.h"

/* Brings a working thread's progress up to now. */
void bf_work_catch_up(struct bf_play *play, struct bf_track *track);
/* The progress at which its next waiter may go, or 1. */
double bf_work_milestone(const struct bf_track *track);
void bf_work_plan(struct bf_track *track);
void bf_work_share(struct bf_stage *stage);
/* Prices what the stretch asks of storage and the port. True if that is anything. */
bool bf_work_ask_devices(struct bf_play *play, struct bf_track *track);
void bf_work_start(struct bf_play *play, struct bf_track *track);
void bf_work_stop(struct bf_play *play, struct bf_track *track);
