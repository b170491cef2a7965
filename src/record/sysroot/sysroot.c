#include "record/sysroot/sysroot.h"

#include "arch/arch.h"
#include "record/sysroot/packages.h"
#include "record/sysroot/tree.h"
#include "util/paths.h"

/* Debian 12, whose QEMU has plugins. */
#define QEMU_RELEASE "bookworm"
enum { LONGEST_FOLDER_NAME = 80, HASH_DIGITS = 16 };

/* The same for the same packages in any order. No package has an underscore in its name. */
static char *folder_name(const struct bf_packages *request, const char *release)
{
    g_autoptr(GList) sorted = NULL;
    for (char *const *package = request->names; *package; package++)
        if (!g_list_find_custom(sorted, *package, (GCompareFunc)strcmp))
            sorted = g_list_insert_sorted(sorted, *package, (GCompareFunc)strcmp);
    GString *name = g_string_new(request->arch);
    if (release)
        g_string_append_printf(name, "-%s", release);
    for (GList *item = sorted; item; item = item->next)
        g_string_append_printf(name, "_%s", (char *)item->data);
    if (name->len > LONGEST_FOLDER_NAME) {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name->str, -1);
        g_string_truncate(name, LONGEST_FOLDER_NAME - HASH_DIGITS);
        g_string_append_len(name, hash, HASH_DIGITS);
    }
    return g_string_free(name, FALSE);
}

/* The line of sources.list for `release` on the system's own Debian mirror. */
static char *own_source(const char *release, const char *fix, struct bf_error *err)
{
    g_autofree char *sources = bf_packages_sources(err);
    if (!sources)
        return NULL;
    g_autoptr(GRegex) pattern = g_regex_new("^deb (\\S+) [a-z]+ main$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, sources, 0, &match) || strstr(sources, " universe\n")) {
        bf_error_set(err, "this system's packages do not come from Debian; %s", fix);
        return NULL;
    }
    g_autofree char *mirror = g_match_info_fetch(match, 1);
    return g_strdup_printf("deb %s %s main\n", mirror, release);
}

static int read_request(const char *arch, const char *release, struct bf_packages *request, struct bf_error *err)
{
    enum bf_isa isa = bf_isa_named(arch);
    if (!isa)
        return bf_error_set(err, "'%s' is not an architecture that boardfit traces; give %s", arch,
                            bf_isa_list(BF_ISA_ALL, BF_BY_USERLAND, " or "));
    request->arch = bf_arch(isa)->userland;
    if (release && !g_regex_match_simple("^[a-z]+\\z", release, G_REGEX_RAW, 0))
        return bf_error_set(err, "--release '%s' is not a Debian code name; give one such as bookworm", release);
    for (char *const *package = request->names; *package; package++)
        if (!g_regex_match_simple("^[a-z0-9][a-z0-9+.-]*[a-z0-9+]\\z", *package, G_REGEX_RAW, 0))
            return bf_error_set(err, "'%s' is not a package's name; find the name with 'apt-cache search'", *package);
    return 0;
}

char *bf_sysroot_make(const char *arch, const char *release, char *const *packages, void (*progress)(const char *step),
                      struct bf_error *err)
{
    struct bf_packages request = {.names = packages, .progress = progress};
    if (read_request(arch, release, &request, err) < 0)
        return NULL;
    g_autofree char *cache = bf_cache_path(BF_SYSROOTS);
    g_autofree char *parent = g_canonicalize_filename(cache, NULL);
    g_autofree char *name = folder_name(&request, release);
    g_autofree char *root = g_build_filename(parent, name, NULL);
    if (bf_tree_is_sealed(root))
        return g_steal_pointer(&root);
    g_autofree char *source = release ? own_source(release, "leave out --release", err) : NULL;
    if (release && !source)
        return NULL;
    request.sources = source;
    return bf_packages_unpack(&request, root, err) == 0 ? g_steal_pointer(&root) : NULL;
}

/* Leaves the emulators that boardfit uses, and their libraries. */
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
static char *source_with_keys(const char *mirror, struct bf_packages request, const char *keys, struct bf_error *err)
{
    if (!g_regex_match_simple("^[a-z+]+:/[^\\s#]*\\z", mirror, G_REGEX_RAW, 0)) {
        bf_error_set(err, "'%s' is not a mirror's address; give it as sources.list has it, from http:// on", mirror);
        return NULL;
    }
    request.names = (char *[]){"debian-archive-keyring", NULL};
    if (bf_packages_unpack(&request, keys, err) < 0)
        return NULL;
    g_autofree char *path = g_uri_escape_string(keys, "/", FALSE);
    return g_strdup_printf(
        "deb [signed-by=%s/usr/share/keyrings/debian-archive-keyring.gpg] %s " QEMU_RELEASE " main\n", path, mirror);
}

char *bf_sysroot_fetch_qemu(const char *mirror, void (*progress)(const char *step), struct bf_error *err)
{
    g_autofree char *given = bf_data_path(BF_OWN_QEMU), *root = g_canonicalize_filename(given, NULL);
    g_autofree char *keys = g_strconcat(root, "-keys", NULL);
    struct bf_packages request = {.arch = bf_arch(BF_ISA_HOST)->userland, .progress = progress, .replace = true};
    g_autofree char *source =
        mirror ? source_with_keys(mirror, request, keys, err)
               : own_source(QEMU_RELEASE, "run 'boardfit setup MIRROR' with the address of a Debian mirror", err);
    request.sources = source;
    request.names = (char *[]){"qemu-user", NULL};
    int status = source ? bf_packages_unpack(&request, root, err) : -1;
    bf_tree_remove(keys);
    if (status < 0)
        return NULL;
    prune(root);
    return g_steal_pointer(&root);
}
