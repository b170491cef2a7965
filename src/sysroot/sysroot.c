#include "sysroot/sysroot.h"

#include "isa/isa.h"
#include "sysroot/alternatives.h"
#include "sysroot/apt.h"
#include "sysroot/tool.h"
#include "sysroot/tree.h"
#include "util/names.h"
#include "util/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum { LONGEST_FOLDER_NAME = 80, HASH_DIGITS = 16 };

struct request {
    const char *arch;
    char *const *packages;
    void (*progress)(const char *step);
};

/* The same for the same packages in any order. No package has an underscore in its name. */
static char *folder_name(const struct request *request)
{
    g_autoptr(GList) sorted = NULL;
    for (char *const *package = request->packages; *package; package++)
        if (!g_list_find_custom(sorted, *package, (GCompareFunc)strcmp))
            sorted = g_list_insert_sorted(sorted, *package, (GCompareFunc)strcmp);
    GString *name = g_string_new(request->arch);
    for (GList *item = sorted; item; item = item->next)
        g_string_append_printf(name, "_%s", (char *)item->data);
    if (name->len > LONGEST_FOLDER_NAME) {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name->str, -1);
        g_string_truncate(name, LONGEST_FOLDER_NAME - HASH_DIGITS);
        g_string_append_len(name, hash, HASH_DIGITS);
    }
    return g_string_free(name, FALSE);
}

static int unpack(const GPtrArray *archives, const char *root, struct bf_error *err)
{
    for (unsigned i = 0; i < archives->len; i++)
        if (bf_tool_run((const char *[]){"dpkg-deb", "--extract", archives->pdata[i], root, NULL}, NULL, err) < 0)
            return bf_error_set(err, "cannot unpack into %s; check that the disk has room\n%s", root, err->message);
    if (bf_tree_merge_usr(root, err) < 0 || bf_tree_confine_links(root, err) < 0)
        return -1;
    return bf_alternatives_install(archives, root, err);
}

static int build(const struct request *request, const char *scratch, const char *root, struct bf_error *err)
{
    g_autofree char *staged = g_build_filename(scratch, "root", NULL);
    request->progress("reading the package lists");
    if (bf_apt_update(scratch, request->arch, err) < 0)
        return -1;
    request->progress("downloading packages");
    g_autoptr(GPtrArray) archives = bf_apt_download(scratch, request->arch, request->packages, err);
    if (!archives)
        return -1;
    request->progress("unpacking packages");
    if (unpack(archives, staged, err) < 0)
        return -1;
    return rename(staged, root) == 0 ? 0 : bf_tree_failure(root, err);
}

static int build_once(const struct request *request, const char *root, struct bf_error *err)
{
    g_autofree char *parent = g_path_get_dirname(root);
    g_autofree char *name = g_path_get_basename(root);
    g_autofree char *lock_path = g_strdup_printf("%s/.%s.lock", parent, name);
    g_autofree char *scratch = g_strdup_printf("%s/.%s.partial", parent, name);
    int lock = g_mkdir_with_parents(parent, 0777) == 0 ? open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (lock < 0)
        return bf_tree_failure(parent, err);
    request->progress("waiting for another boardfit that is making this sysroot");
    int status = flock(lock, LOCK_EX) == 0 ? 0 : bf_tree_failure(lock_path, err);
    if (status == 0 && !g_file_test(root, G_FILE_TEST_IS_DIR)) {
        bf_tree_remove(scratch); /* what a killed run left */
        status = build(request, scratch, root, err);
        bf_tree_remove(scratch);
    }
    close(lock);
    return status;
}

static int read_request(const char *arch, struct request *request, struct bf_error *err)
{
    int isa =
        MAX(bf_name_index(bf_userland_names, BF_ISA_COUNT, arch), bf_name_index(bf_isa_names, BF_ISA_COUNT, arch));
    if (isa < 0)
        return bf_error_set(err, "'%s' is not an architecture that boardfit traces; give arm64, armhf or amd64", arch);
    request->arch = bf_userland_names[isa];
    for (char *const *package = request->packages; *package; package++)
        if (!g_regex_match_simple("^[a-z0-9][a-z0-9+.-]*[a-z0-9+]\\z", *package, G_REGEX_RAW, 0))
            return bf_error_set(err, "'%s' is not a package's name; find the name with 'apt-cache search'", *package);
    return 0;
}

char *bf_sysroot_make(const char *arch, char *const *packages, void (*progress)(const char *step), struct bf_error *err)
{
    struct request request = {.packages = packages, .progress = progress};
    if (read_request(arch, &request, err) < 0)
        return NULL;
    g_autofree char *cache = bf_cache_path("sysroots");
    g_autofree char *parent = g_canonicalize_filename(cache, NULL);
    g_autofree char *name = folder_name(&request);
    g_autofree char *root = g_build_filename(parent, name, NULL);
    if (!g_file_test(root, G_FILE_TEST_IS_DIR) && build_once(&request, root, err) < 0)
        return NULL;
    return g_steal_pointer(&root);
}
