/* ignored.h: signals that the program inherits as ignored, as under nohup. QEMU catches them all the same, which cuts
 * sleeps short and lets them kill what the program executes. */
#pragma once

/* Call it before QEMU has set its handlers. */
void bf_ignored_signals_note(void);
/* Call it afterwards. Only the first call has an effect, since the program may go on to set handlers of its own. */
void bf_ignored_signals_restore(void);
