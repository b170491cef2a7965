#include "util/paths.h"

char *bf_support_path(const char *name, struct bf_error *err)
{
    static const char *const folders[] = {".", "../lib/boardfit"};
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    if (!program) {
        bf_error_set(err, "cannot find %s because /proc/self/exe cannot be read; mount /proc", name);
        return NULL;
    }
    g_autofree char *home = g_path_get_dirname(program);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(home, folders[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_canonicalize_filename(path, NULL);
    }
    bf_error_set(err, "%s is missing from %s; build or install boardfit again", name, home);
    return NULL;
}

char *bf_data_path(const char *name)
{
    return g_build_filename(g_get_user_data_dir(), "boardfit", name, NULL);
}

char *bf_cache_path(const char *name)
{
    return g_build_filename(g_get_user_cache_dir(), "boardfit", name, NULL);
}

char *bf_real_path(const char *path)
{
    const int most_links = 40;
    g_autofree char *current = g_strdup(path);
    char *target;
    for (int links = 0; links < most_links && (target = g_file_read_link(current, NULL)); links++) {
        g_autofree char *folder = g_path_get_dirname(current);
        g_free(current);
        current = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
        g_free(target);
    }
    g_autofree char *folder = g_path_get_dirname(current), *name = g_path_get_basename(current);
    g_autofree char *real_folder = realpath(folder, NULL);
    return real_folder && *path && !g_str_has_suffix(path, "/") ? g_build_filename(real_folder, name, NULL)
                                                                : g_steal_pointer(&current);
}
