/* play.h: takes one program's threads through the waits and the work of their stretches. */
#pragma once

#include "model/sched/stage.h"

void bf_play_take_event(struct bf_play *play, struct bf_track *track);
void bf_play_wake_dozers(struct bf_play *play);
void bf_play_advance(struct bf_play *play, double until_seconds);
void bf_play_start(struct bf_play *play);
