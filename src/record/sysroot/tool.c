#include "record/sysroot/tool.h"

#include <signal.h>
#include <sys/prctl.h>

/* A tool that outlived boardfit would write into the next run's scratch folder. */
static void end_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

int bf_tool_run(const char *const *argv, char **output, struct bf_error *err)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autofree char *printed = NULL;
    g_autofree char *complaints = NULL;
    g_autoptr(GError) failure = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)argv, environment, G_SPAWN_SEARCH_PATH, end_with_parent, NULL, &printed,
                      &complaints, &status, &failure))
        return bf_error_set(err, "%s", failure->message);
    if (!g_spawn_check_wait_status(status, &failure))
        return bf_error_set(err, "%s: %s", argv[0], *g_strstrip(complaints) ? complaints : failure->message);
    if (output)
        *output = g_steal_pointer(&printed);
    return 0;
}
