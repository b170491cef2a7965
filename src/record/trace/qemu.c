/* qemu.c: finding a QEMU that takes plugins. */
#include "record/trace/tracer.h"

#include <string.h>

static bool takes_plugins(const char *qemu)
{
    g_autofree char *help = NULL;
    char *argv[] = {(char *)qemu, "-h", NULL}, *no_environment[] = {NULL};
    return g_spawn_sync(NULL, argv, no_environment, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &help, NULL, NULL, NULL) &&
           strstr(help, "-plugin");
}

char *bf_tracer_find_qemu(enum bf_isa isa, struct bf_error *err)
{
    g_autofree char *name = g_strconcat("qemu-", bf_isa_names[isa], NULL), *found = g_find_program_in_path(name);
    if (!found)
        bf_error_set(err, "tracing needs %s, which is not on PATH; install it with 'sudo apt install qemu-user'", name);
    else if (!takes_plugins(found))
        bf_error_set(err,
                     "%s was built without plugins, so it cannot trace; put one that has them first on PATH, such as "
                     "that of Debian 12's qemu-user",
                     found);
    else
        return g_canonicalize_filename(found, NULL);
    return NULL;
}
