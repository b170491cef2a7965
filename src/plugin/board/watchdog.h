/* watchdog.h: takes the turn from a thread that cannot use it, because it has been killed or stopped, or has blocked in
 * the host. boardfit runs this beside the command. */
#pragma once

#include "plugin/board/actors.h"

struct bf_watchdog;

struct bf_watchdog *bf_watchdog_start(struct bf_live_board board);
/* Also sets free the threads that are left. Accepts NULL. */
void bf_watchdog_stop(struct bf_watchdog *watchdog);
