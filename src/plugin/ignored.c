#include "plugin/ignored.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

/* Not those of faults, which QEMU must catch. */
static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
static bool ignored[G_N_ELEMENTS(signals)];

void bf_ignored_signals_note(void)
{
    struct sigaction action;
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        ignored[i] = sigaction(signals[i], NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void bf_ignored_signals_restore(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (ignored[i]) {
            signal(signals[i], SIG_IGN);
            ignored[i] = false;
        }
}
