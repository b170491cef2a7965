#include "record/qemu/qemu.h"

#include "elf/executable.h"
#include "record/qemu/tracer.h"
#include "util/paths.h"

#include <string.h>

/* The system's libraries come first, since the plugin was built against them. The loader expands both variables. */
#define OWN_LIBRARY_PATH "/usr/$LIB:/$LIB:$ORIGIN/../$LIB"

static char *own_folder(void)
{
    g_autofree char *folder = bf_data_path(BF_OWN_QEMU "/usr/bin");
    return g_canonicalize_filename(folder, NULL);
}

char **bf_qemu_command(const char *path)
{
    g_autofree char *own = own_folder(), *folder = g_path_get_dirname(path);
    struct bf_executable qemu = g_str_equal(folder, own) ? bf_executable_read(path) : (struct bf_executable){0};
    const char *direct[] = {path, NULL}, *loaded[] = {qemu.interpreter, "--library-path", OWN_LIBRARY_PATH, path, NULL};
    char **command = g_strdupv((char **)(qemu.interpreter ? loaded : direct));
    bf_executable_clear(&qemu);
    return command;
}

static bool takes_plugins(const char *qemu)
{
    g_auto(GStrv) command = bf_qemu_command(qemu);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)command);
    g_strv_builder_add(words, "-h");
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_autofree char *help = NULL;
    return g_spawn_sync(NULL, argv, (char *[]){NULL}, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &help, NULL, NULL,
                        NULL) &&
           strstr(help, "-plugin");
}

char *bf_tracer_find_qemu(enum bf_isa isa, struct bf_error *err)
{
    g_autofree char *name = g_strconcat("qemu-", bf_arch(isa)->name, NULL), *folder = own_folder();
    g_autofree char *conda_name = g_strconcat("qemu-execve-", bf_arch(isa)->name, NULL);
    g_autofree char *found = g_find_program_in_path(name), *conda = g_find_program_in_path(conda_name);
    g_autofree char *own = g_build_filename(folder, name, NULL);
    if (conda && takes_plugins(conda))
        return g_canonicalize_filename(conda, NULL);
    if (found && takes_plugins(found))
        return g_canonicalize_filename(found, NULL);
    if (takes_plugins(own))
        return g_steal_pointer(&own);
    if (g_file_test(own, G_FILE_TEST_EXISTS))
        bf_error_set(err, "%s does not run on this system; run 'boardfit setup' to fetch it again", own);
    else if (found)
        bf_error_set(err,
                     "%s was built without plugins, so it cannot trace; 'boardfit setup' fetches one that has "
                     "them, without root",
                     found);
    else
        bf_error_set(err, "tracing needs %s, which is not on PATH; 'boardfit setup' fetches qemu-user, without root",
                     name);
    return NULL;
}
