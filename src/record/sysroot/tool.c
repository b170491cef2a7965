#include "record/sysroot/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Leads the tool's process group, and kills all of it when boardfit closes the pipe, or dies. Until then it shares
 * boardfit's locks, so the next run cannot meet a tool that is still writing. */
static G_NORETURN void keep_watch(const int lifeline[2])
{
    char byte;
    for (const int *number = (const int[]){SIGINT, SIGQUIT, SIGTERM, SIGHUP, 0}; *number; number++)
        signal(*number, SIG_IGN);
    close(lifeline[1]);
    if (setpgid(0, 0) == 0 && TEMP_FAILURE_RETRY(read(lifeline[0], &byte, 1)) <= 0)
        kill(0, SIGKILL);
    _exit(0);
}

static void join_group(void *leader)
{
    if (setpgid(0, *(pid_t *)leader) != 0)
        _exit(1);
}

static int run_in_group(const char *const *argv, pid_t leader, char **output, struct bf_error *err)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autofree char *printed = NULL;
    g_autofree char *complaints = NULL;
    g_autoptr(GError) failure = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)argv, environment, G_SPAWN_SEARCH_PATH, join_group, &leader, &printed, &complaints,
                      &status, &failure))
        return bf_error_set(err, "%s", failure->message);
    g_strstrip(complaints);
    if (!g_spawn_check_wait_status(status, &failure))
        return bf_error_set(err, "%s: %s", argv[0], *complaints ? complaints : failure->message);
    if (output)
        *output = g_steal_pointer(&printed);
    return 0;
}

int bf_tool_run(const char *const *argv, char **output, struct bf_error *err)
{
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return bf_error_set(err, "%s: %s", argv[0], g_strerror(errno));
    pid_t watcher = fork();
    if (watcher == 0)
        keep_watch(lifeline);
    int status = watcher > 0 && setpgid(watcher, watcher) == 0
                     ? run_in_group(argv, watcher, output, err)
                     : bf_error_set(err, "%s: %s", argv[0], g_strerror(errno));
    close(lifeline[0]);
    close(lifeline[1]);
    if (watcher > 0)
        TEMP_FAILURE_RETRY(waitpid(watcher, NULL, 0));
    return status;
}
