/* board_time.h: boardfit's own part in a run in board time: it sets the clock going, and says how the run went. */
#pragma once

#include "plugin/board/actors.h"
#include "profile/profile.h"
#include "record/service/service.h"

/* Once the hardware is described, just before the command starts. */
struct bf_live_board bf_board_time_start(struct bf_arena *arena, const struct bf_hardware *hardware,
                                         const struct bf_record_options *options);
/* Whether --duration is over. `elapsed_seconds` stands in for the board's time where there is none. */
bool bf_board_time_is_up(struct bf_live_board *board, double elapsed_seconds);
/* Fills in the facts of the run in the trace's world, and warns of what they mean. */
void bf_board_time_describe(const struct bf_live_board *board, const struct bf_record_options *options,
                            struct bf_profile *profile);
/* For a run with a load. It borrows `board`, which need not have started yet. */
struct bf_meter bf_board_time_meter(struct bf_live_board *board);
