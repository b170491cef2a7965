/* virtual_board.h: the board that a traced program runs on. */
#pragma once

#include "plugin/board/hardware.h"
#include "profile/log.h"
#include "record/options.h"
#include "record/program.h"

/* Chooses the board and writes its folder. Fills `hardware`, the features and MIDR of the arena's run, and the board,
 * CPUs and RAM of `world`. */
int bf_virtual_board_describe(const struct bf_record_options *options, const struct bf_program *program,
                              struct bf_arena *arena, struct bf_hardware *hardware, struct bf_world *world,
                              struct bf_error *err);
/* Removes the folder, if there is one. Accepts NULL. */
void bf_virtual_board_remove(void);
