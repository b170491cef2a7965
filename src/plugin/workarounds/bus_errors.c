#include "plugin/workarounds/workarounds.h"

#include <signal.h>

static struct sigaction of_qemu;
static struct bf_process_record *const *current_record;

static void on_bus_error(int signal_number, siginfo_t *info, void *context)
{
    if (info->si_code != BUS_ADRALN)
        (*current_record)->had_host_bus_error = true;
    of_qemu.sa_sigaction(signal_number, info, context);
}

void bf_qemu_watch_bus_errors(struct bf_process_record *const *record)
{
    if (current_record)
        return;
    current_record = record;
    if (sigaction(SIGBUS, NULL, &of_qemu) < 0 || !(of_qemu.sa_flags & SA_SIGINFO))
        return;
    struct sigaction action = of_qemu;
    action.sa_sigaction = on_bus_error;
    sigaction(SIGBUS, &action, NULL);
}
