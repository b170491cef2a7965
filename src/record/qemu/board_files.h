/* board_files.h: what Linux would say of a board in /proc and /sys, as files in a temporary folder. */
#pragma once

#include "boards/board.h"
#include "plugin/board/hardware.h"

/* `board` has the clusters of `hardware`, in the same order. `features` are those that each architecture is told of.
 * Returns the folder's absolute path, or NULL. Free it with g_free. */
char *bf_board_files_write(const struct bf_board *board, const struct bf_hardware *hardware,
                           const unsigned features[BF_ISA_COUNT], struct bf_error *err);
