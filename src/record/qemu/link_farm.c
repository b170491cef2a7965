#include "record/qemu/link_farm.h"

#include "elf/executable.h"
#include "record/qemu/sweeper.h"
#include "record/sysroot/tree.h"

#include <errno.h>
#include <unistd.h>

/* The folders in which a loader or a library is looked for, and those above them. */
static bool holds_libraries(const char *path)
{
    return g_regex_match_simple("^(/usr|(/usr)?/lib(64)?(/[^/]*-linux-[^/]*)?)$", path, 0, 0);
}

/* Adds the entries of the library folders, each after its parent. Returns whether one is an absolute link. */
static bool list_entries(const char *sysroot, GPtrArray *paths)
{
    bool absolute = false;
    g_ptr_array_add(paths, g_strdup("/"));
    for (guint i = 0; i < paths->len; i++) {
        const char *parent = paths->pdata[i];
        g_autofree char *folder = i == 0 || holds_libraries(parent) ? bf_resolve_in_root(sysroot, parent) : NULL;
        g_autoptr(GDir) entries = folder ? g_dir_open(folder, 0, NULL) : NULL;
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *entry = g_build_filename(folder, name, NULL), *target = g_file_read_link(entry, NULL);
            absolute |= target && g_path_is_absolute(target);
            g_ptr_array_add(paths, g_build_filename(parent, name, NULL));
        }
    }
    return absolute;
}

static int add_entry(const char *sysroot, const char *farm, const char *path)
{
    g_autofree char *target = bf_resolve_in_root(sysroot, path), *entry = g_strconcat(farm, path, NULL);
    if (!target)
        return 0;
    bool is_listed = holds_libraries(path) && g_file_test(target, G_FILE_TEST_IS_DIR);
    return is_listed ? g_mkdir_with_parents(entry, 0700) : symlink(target, entry);
}

int bf_link_farm_create(const char *sysroot, char **farm, struct bf_error *err)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    *farm = NULL;
    if (!list_entries(sysroot, paths))
        return 0;
    *farm = g_dir_make_tmp("boardfit-XXXXXX", NULL);
    int status = *farm ? 0 : -1;
    if (*farm)
        bf_sweep_at_exit(*farm);
    for (guint i = 1; i < paths->len && status == 0; i++)
        status = add_entry(sysroot, *farm, paths->pdata[i]);
    if (status == 0)
        return 0;
    bf_error_set(err, "cannot make links to the sysroot's libraries in %s: %s; set TMPDIR to a writable folder",
                 g_get_tmp_dir(), g_strerror(errno));
    bf_link_farm_remove(g_steal_pointer(farm));
    return -1;
}

void bf_link_farm_remove(char *farm)
{
    if (farm)
        bf_tree_remove(farm);
    g_free(farm);
}
