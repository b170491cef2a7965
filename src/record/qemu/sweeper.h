/* sweeper.h: removes a temporary folder even if every process of boardfit's is killed, as by `timeout -s KILL`. */
#pragma once

/* Starts a shell, in a session of its own, that removes `folder` once this process has gone. Without a shell the folder
 * may stay, which costs no recording. */
void bf_sweep_at_exit(const char *folder);
