#include "record/qemu/sweeper.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/prctl.h>
#include <unistd.h>

static void leave_session(G_GNUC_UNUSED void *unused)
{
    setsid();
}

void bf_sweep_at_exit(const char *folder)
{
    const char *argv[] = {"/bin/sh", "-c", "read -r nothing; test ! -d \"$0\" || command -p rm -rf -- \"$0\"", folder,
                          NULL};
    /* Adopted by this process, the shell would pass for one that the command had left behind. */
    int adopts = 0, lifeline;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    if (g_spawn_async_with_pipes(NULL, (char **)argv, (char *[]){NULL},
                                 G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, leave_session, NULL, NULL,
                                 &lifeline, NULL, NULL, NULL))
        fcntl(lifeline, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_CHILD_SUBREAPER, adopts);
}
