#include "record/sysroot/protection.h"

#include "diag/warnings.h"
#include "record/sysroot/read_only.h"
#include "record/sysroot/tree.h"
#include "util/paths.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only packages write in these, so the host's are closed whole. Elsewhere it goes file by file. */
#define SYSTEM_FOLDER "^/(etc|boot|(usr/)?(s?bin|lib\\w*)|usr/(share|include|games|local/lib|[^/]*-linux-[^/]*))(/|$)"
/* What the system works out from its own files would be replaced by what a program works out from the sysroot's. */
#define SYSTEM_STATE "^/var/(cache/(fontconfig|ldconfig)|lib/(dpkg|apt))$"
/* Every program may write to these, and a board's links to them mean no more than that. */
#define COMMON_PLACE "^/((dev|proc|sys)(/.*)?|run(/lock|/shm)?|(var/)?tmp)?$"

struct bf_protection {
    char *sysroot;
    struct bf_path_rules rules;
    GRegex *system_folder, *system_state, *common_place;
    bool mounts;
    bool cached, outdated;
    char *fingerprint; /* only where there are no mounts */
};

static bool matches(const GRegex *pattern, const char *path)
{
    return g_regex_match(pattern, path, 0, NULL);
}

static void close_path(struct bf_protection *protection, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (real && !bf_tree_holds(protection->sysroot, real) && !matches(protection->common_place, real))
        g_hash_table_add(protection->rules.read_only, g_steal_pointer(&real));
}

/* Finds the host's files that links under `folder` lead to and, if the host has an open folder of that name
 * (`has_twin`), those that share a path with the sysroot's. */
static void survey(struct bf_protection *protection, const char *folder, bool has_twin)
{
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if ((entry->d_type == DT_REG && !has_twin) || g_str_equal(entry->d_name, ".") ||
            g_str_equal(entry->d_name, ".."))
            continue;
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        const char *twin = path + strlen(protection->sysroot);
        struct stat status;
        if (lstat(path, &status) != 0 || g_strv_contains((const char *[]){"/dev", "/proc", "/sys", NULL}, twin))
            continue;
        bool twin_is_folder = has_twin && g_file_test(twin, G_FILE_TEST_IS_DIR);
        bool whole =
            twin_is_folder && (matches(protection->system_folder, twin) || matches(protection->system_state, twin));
        if (whole || (has_twin && !S_ISDIR(status.st_mode) && g_file_test(twin, G_FILE_TEST_IS_REGULAR)))
            close_path(protection, twin);
        if (S_ISLNK(status.st_mode))
            close_path(protection, path);
        else if (S_ISDIR(status.st_mode))
            survey(protection, path, twin_is_folder && !whole);
    }
    if (entries)
        closedir(entries);
}

static bool is_below_any(GHashTable *folders, const char *path)
{
    g_autofree char *above = g_strdup(path);
    for (char *slash; (slash = strrchr(above, '/'));) {
        *slash = '\0';
        if (g_hash_table_contains(folders, above))
            return true;
    }
    return false;
}

/* A user who works in a folder means the program to write there, unless it is part of the installed system. */
static void keep_open(struct bf_protection *protection, const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    if (!real || access(real, W_OK) != 0)
        return;
    bool inside = bf_tree_holds(protection->sysroot, real);
    const char *name = inside ? real + strlen(protection->sysroot) : real;
    g_autofree char *in_sysroot = g_strconcat(protection->sysroot, name, NULL);
    if ((inside && (protection->cached || !*name)) ||
        (matches(protection->system_folder, name) && g_file_test(in_sysroot, G_FILE_TEST_EXISTS)))
        return;
    g_hash_table_remove(protection->rules.read_only, real);
    /* Without mounts, the folders above a closed one take no new files unless they are named. */
    if (is_below_any(protection->rules.read_only, real) || !protection->mounts)
        g_hash_table_add(protection->rules.writable, g_steal_pointer(&real));
}

static void keep_working_folders_open(struct bf_protection *protection)
{
    keep_open(protection, ".");
    keep_open(protection, g_get_tmp_dir());
    if (!g_str_equal(g_get_home_dir(), "/"))
        keep_open(protection, g_get_home_dir());
}

/* No program can set a file's time of change. */
static void add_to_fingerprint(const struct bf_protection *protection, const char *path, GChecksum *sum)
{
    struct stat status;
    if (g_hash_table_contains(protection->rules.writable, path) ||
        g_strv_contains((const char *[]){"/dev", "/proc", "/sys", NULL}, path + strlen(protection->sysroot)) ||
        lstat(path, &status) != 0)
        return;
    g_checksum_update(sum, (const guchar *)path, -1);
    g_checksum_update(sum, (const guchar *)&status.st_ctim, sizeof status.st_ctim);
    g_autoptr(GPtrArray) inside = S_ISDIR(status.st_mode) ? bf_tree_list(path) : g_ptr_array_new();
    for (unsigned i = 0; i < inside->len; i++)
        add_to_fingerprint(protection, inside->pdata[i], sum);
}

static char *fingerprint(const struct bf_protection *protection)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_to_fingerprint(protection, protection->sysroot, sum);
    return g_strdup(g_checksum_get_string(sum));
}

static gboolean is_redundant(void *path, void *unused G_GNUC_UNUSED, void *context)
{
    const struct bf_path_rules *rules = context;
    return is_below_any(rules->read_only, path) && !is_below_any(rules->writable, path);
}

/* Landlock would close the folders above it too, such as the user's home. */
static gboolean is_beyond_landlock(void *path, void *unused G_GNUC_UNUSED, void *system_folder)
{
    return !matches(system_folder, path);
}

static bool is_cached(const char *sysroot)
{
    g_autofree char *cache = bf_cache_path(BF_SYSROOTS), *real = realpath(cache, NULL);
    g_autofree char *parent = g_path_get_dirname(sysroot);
    return g_strcmp0(real, parent) == 0;
}

struct bf_protection *bf_protection_new(const char *sysroot, const char *link_farm)
{
    if (!sysroot)
        return NULL;
    struct bf_protection *protection = g_new(struct bf_protection, 1);
    *protection = (struct bf_protection){
        .sysroot = g_strdup(sysroot),
        .rules = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)},
        .system_folder = g_regex_new(SYSTEM_FOLDER, G_REGEX_RAW, 0, NULL),
        .system_state = g_regex_new(SYSTEM_STATE, G_REGEX_RAW, 0, NULL),
        .common_place = g_regex_new(COMMON_PLACE, G_REGEX_RAW, 0, NULL),
        .mounts = true,
        .cached = is_cached(sysroot),
    };
    protection->outdated = protection->cached && !bf_tree_is_sealed(sysroot);
    g_hash_table_add(protection->rules.read_only, g_strdup(sysroot));
    if (link_farm)
        close_path(protection, link_farm);
    survey(protection, sysroot, true);
    keep_working_folders_open(protection);
    g_hash_table_foreach_remove(protection->rules.read_only, is_redundant, &protection->rules);
    protection->mounts = bf_read_only_can_mount(&protection->rules);
    if (!protection->mounts) {
        g_hash_table_foreach_remove(protection->rules.read_only, is_beyond_landlock, protection->system_folder);
        keep_working_folders_open(protection);
        protection->fingerprint = fingerprint(protection);
    }
    return protection;
}

/* Looks only once. */
static bool find_change(struct bf_protection *protection)
{
    g_autofree char *before = g_steal_pointer(&protection->fingerprint);
    g_autofree char *now = before ? fingerprint(protection) : NULL;
    bool changed = g_strcmp0(before, now) != 0;
    if (changed && protection->cached)
        bf_tree_unseal(protection->sysroot);
    return changed;
}

void bf_protection_free(struct bf_protection *protection)
{
    if (!protection)
        return;
    find_change(protection); /* of a run that gave no profile */
    g_free(protection->sysroot);
    g_hash_table_unref(protection->rules.read_only);
    g_hash_table_unref(protection->rules.writable);
    g_regex_unref(protection->system_folder);
    g_regex_unref(protection->system_state);
    g_regex_unref(protection->common_place);
    g_free(protection);
}

bool bf_protection_enter(const struct bf_protection *protection)
{
    if (protection && protection->mounts)
        return bf_read_only_mount(&protection->rules);
    if (protection)
        bf_read_only_landlock(&protection->rules);
    return true;
}

void bf_protection_check(struct bf_protection *protection, GPtrArray *warnings)
{
    if (protection && protection->outdated)
        bf_warn(warnings, BF_WARNING_SYSROOT_OUTDATED);
    if (protection && find_change(protection))
        bf_warn(warnings, BF_WARNING_SYSROOT_CHANGED);
}
