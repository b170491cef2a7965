#include "record/sysroot/emulator.h"

#include "arch/arch.h"
#include "record/sysroot/apt.h"
#include "record/sysroot/tree.h"
#include "record/sysroot/unpack.h"
#include "util/names.h"
#include "util/paths.h"

#include <stdio.h>

#define RELEASE "bookworm"

/* Leaves the three emulators that boardfit uses, and their libraries. */
static void prune(const char *root)
{
    g_autofree char *programs = g_build_filename(root, "usr/bin", NULL),
                    *share = g_build_filename(root, "usr/share", NULL);
    g_autoptr(GPtrArray) paths = bf_tree_list(programs);
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        if (!g_str_has_prefix(name, "qemu-") || !bf_isa_named(name + strlen("qemu-")))
            bf_tree_remove(paths->pdata[i]);
    }
    bf_tree_remove(share);
}

/* Another distribution does not trust Debian's keys, but does package them. */
static char *source_with_keys(const char *mirror, struct bf_unpacking job, const char *keys, struct bf_error *err)
{
    if (!g_regex_match_simple("^[a-z+]+:/[^\\s#]*\\z", mirror, G_REGEX_RAW, 0)) {
        bf_error_set(err, "'%s' is not a mirror's address; give it as sources.list has it, from http:// on", mirror);
        return NULL;
    }
    job.packages = (char *[]){"debian-archive-keyring", NULL};
    if (bf_unpack(&job, keys, err) < 0)
        return NULL;
    g_autofree char *path = g_uri_escape_string(keys, "/", FALSE);
    return g_strdup_printf("deb [signed-by=%s/usr/share/keyrings/debian-archive-keyring.gpg] %s " RELEASE " main\n",
                           path, mirror);
}

static char *own_source(struct bf_error *err)
{
    g_autofree char *sources = bf_apt_sources(err);
    if (!sources)
        return NULL;
    g_autoptr(GRegex) pattern = g_regex_new("^deb (\\S+) [a-z]+ main$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(pattern, sources, 0, &match) && !strstr(sources, " universe\n"))
        return g_match_info_expand_references(match, "deb \\1 " RELEASE " main\n", NULL);
    bf_error_set(err, "this system's packages do not come from Debian; run 'boardfit setup MIRROR' with the address of "
                      "a Debian mirror");
    return NULL;
}

char *bf_emulator_fetch(const char *mirror, void (*progress)(const char *step), struct bf_error *err)
{
    g_autofree char *given = bf_data_path(BF_OWN_QEMU), *root = g_canonicalize_filename(given, NULL);
    g_autofree char *keys = g_strconcat(root, "-keys", NULL);
    struct bf_unpacking job = {.arch = bf_arch(BF_ISA_HOST)->userland, .progress = progress, .replace = true};
    g_autofree char *source = mirror ? source_with_keys(mirror, job, keys, err) : own_source(err);
    job.sources = source;
    job.packages = (char *[]){"qemu-user", NULL};
    int status = source ? bf_unpack(&job, root, err) : -1;
    bf_tree_remove(keys);
    if (status < 0)
        return NULL;
    prune(root);
    return g_steal_pointer(&root);
}
