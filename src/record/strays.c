#include "record/strays.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process that is stuck in the kernel outlasts even SIGKILL. */
#define KILL_SECONDS 2.0
enum { PAUSE_MICROSECONDS = 5000 };

static bool is_stray(pid_t pid)
{
    siginfo_t state = {0};
    bool is_child = pid > 0 && waitid(P_PID, (id_t)pid, &state, WEXITED | WNOHANG | WNOWAIT) == 0;
    return is_child && getsid(pid) == getsid(0);
}

/* Returns whether there were any. Each is asked only once, since many programs take a second request as an order. */
static bool signal_strays(int number, GHashTable *asked)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    bool found = false;
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (!is_stray(pid))
            continue;
        found = true;
        if (g_hash_table_add(asked, GINT_TO_POINTER(pid)) || number == SIGKILL)
            kill(pid, number);
    }
    return found;
}

/* As each ends, its own children are adopted, and the next round finds them. */
void bf_strays_end(double grace_seconds)
{
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    g_autoptr(GTimer) timer = g_timer_new();
    for (double seconds; (seconds = g_timer_elapsed(timer, NULL)) < grace_seconds + KILL_SECONDS;) {
        if (!signal_strays(seconds < grace_seconds ? SIGTERM : SIGKILL, asked))
            return;
        g_usleep(PAUSE_MICROSECONDS);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    }
}
