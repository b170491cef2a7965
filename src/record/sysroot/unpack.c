#include "record/sysroot/unpack.h"

#include "record/sysroot/alternatives.h"
#include "record/sysroot/apt.h"
#include "record/sysroot/tool.h"
#include "record/sysroot/tree.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static int extract(const GPtrArray *archives, const char *root, struct bf_error *err)
{
    for (unsigned i = 0; i < archives->len; i++)
        if (bf_tool_run((const char *[]){"dpkg-deb", "--extract", archives->pdata[i], root, NULL}, NULL, err) < 0)
            return bf_error_set(err, "cannot unpack into %s; check that the disk has room\n%s", root, err->message);
    if (bf_tree_merge_usr(root, err) < 0 || bf_tree_confine_links(root, err) < 0)
        return -1;
    return bf_alternatives_install(archives, root, err);
}

static int build(const struct bf_unpacking *request, const char *scratch, const char *root, struct bf_error *err)
{
    g_autofree char *staged = g_build_filename(scratch, "root", NULL);
    request->progress("reading the package lists");
    if (bf_apt_update(scratch, request->arch, request->sources, err) < 0)
        return -1;
    request->progress("downloading packages");
    g_autoptr(GPtrArray) archives = bf_apt_download(scratch, request->arch, request->packages, err);
    if (!archives)
        return -1;
    request->progress("unpacking packages");
    if (extract(archives, staged, err) < 0)
        return -1;
    bf_tree_remove(root);
    return rename(staged, root) == 0 ? 0 : bf_tree_failure(root, err);
}

int bf_unpack(const struct bf_unpacking *request, const char *root, struct bf_error *err)
{
    g_autofree char *parent = g_path_get_dirname(root);
    g_autofree char *name = g_path_get_basename(root);
    g_autofree char *lock_path = g_strdup_printf("%s/.%s.lock", parent, name);
    g_autofree char *scratch = g_strdup_printf("%s/.%s.partial", parent, name);
    int lock = g_mkdir_with_parents(parent, 0777) == 0 ? open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (lock < 0)
        return bf_tree_failure(parent, err);
    request->progress("waiting for another boardfit that is making this folder");
    int status = flock(lock, LOCK_EX) == 0 ? 0 : bf_tree_failure(lock_path, err);
    if (status == 0 && (request->replace || !g_file_test(root, G_FILE_TEST_IS_DIR))) {
        bf_tree_remove(scratch); /* what a killed run left */
        status = build(request, scratch, root, err);
        bf_tree_remove(scratch);
    }
    close(lock);
    return status;
}
