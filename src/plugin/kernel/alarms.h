/* alarms.h: the calls that set and read timers. */
#pragma once

/* Once, in each process. */
void bf_alarms_start(void);
