#include "record/sysroot/packages.h"

#include "record/sysroot/apt.h"
#include "record/sysroot/tool.h"
#include "record/sysroot/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

struct alternative {
    char *link, *target;
    long priority;
};

static void clear_alternative(void *element)
{
    struct alternative *alternative = element;
    g_free(alternative->link);
    g_free(alternative->target);
}

static int by_falling_priority(const void *a, const void *b)
{
    long first = ((const struct alternative *)a)->priority, second = ((const struct alternative *)b)->priority;
    return (first < second) - (first > second);
}

/* Finds "--install LINK NAME TARGET PRIORITY" and each "--slave LINK NAME TARGET" after it. A path that the script
 * works out from a variable cannot be known. */
static void read_script(const char *script, GArray *alternatives)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "--(?:install|slave)\\s+(/[^\\s$`]+)\\s+\\S+\\s+(/[^\\s$`;]+)(?:[ \\t]+(-?\\d+))?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) plain = g_string_new(script);
    g_string_replace(plain, "\\\n", " ", 0);
    g_strdelimit(plain->str, "\"'", ' ');
    g_autoptr(GMatchInfo) match = NULL;
    long priority = 0;
    for (g_regex_match(pattern, plain->str, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 3);
        if (number && *number)
            priority = strtol(number, NULL, 10);
        struct alternative found = {g_match_info_fetch(match, 1), g_match_info_fetch(match, 2), priority};
        g_array_append_val(alternatives, found);
    }
}

/* Packages ask for links such as libblas.so.3 and awk in their install scripts, which are read but never run. The
 * highest priority wins. */
static int install_alternatives(const GPtrArray *archives, const char *root, struct bf_error *err)
{
    g_autoptr(GArray) alternatives = g_array_new(FALSE, FALSE, sizeof(struct alternative));
    g_array_set_clear_func(alternatives, clear_alternative);
    for (unsigned i = 0; i < archives->len; i++) {
        g_autofree char *script = NULL;
        struct bf_error has_no_script;
        if (bf_tool_run((const char *[]){"dpkg-deb", "--info", archives->pdata[i], "postinst", NULL}, &script,
                        &has_no_script) == 0)
            read_script(script, alternatives);
    }
    g_array_sort(alternatives, by_falling_priority);
    for (unsigned i = 0; i < alternatives->len; i++) {
        const struct alternative *alternative = &g_array_index(alternatives, struct alternative, i);
        g_autofree char *target = g_build_filename(root, alternative->target, NULL);
        if (g_file_test(target, G_FILE_TEST_EXISTS) &&
            bf_tree_link(root, alternative->link, alternative->target, err) < 0)
            return -1;
    }
    return 0;
}

static int build(const struct bf_packages *request, const char *scratch, const char *root, struct bf_error *err)
{
    g_autoptr(GPtrArray) archives = bf_apt_download(request, scratch, err);
    if (!archives)
        return -1;
    request->progress("unpacking packages");
    g_autofree char *staged = g_build_filename(scratch, "root", NULL);
    for (unsigned i = 0; i < archives->len; i++)
        if (bf_tool_run((const char *[]){"dpkg-deb", "--extract", archives->pdata[i], staged, NULL}, NULL, err) < 0)
            return bf_error_set(err, "cannot unpack into %s; check that the disk has room\n%s", staged, err->message);
    if (bf_tree_relocate(staged, err) < 0 || install_alternatives(archives, staged, err) < 0)
        return -1;
    if ((request->finish && request->finish(request, staged, scratch, err) < 0) || bf_tree_seal(staged, err) < 0)
        return -1;
    /* Removing takes time, and a kill meanwhile would leave half a tree under the name of a whole one. */
    g_autofree char *earlier = g_build_filename(scratch, "earlier", NULL);
    if (rename(root, earlier) != 0 && errno != ENOENT)
        return bf_tree_failure(root, err);
    return rename(staged, root) == 0 ? 0 : bf_tree_failure(root, err);
}

int bf_packages_unpack(const struct bf_packages *request, const char *root, struct bf_error *err)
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
    if (status == 0 && (request->replace || !bf_tree_is_sealed(root))) {
        bf_tree_remove(scratch); /* what a killed run left */
        status = build(request, scratch, root, err);
        bf_tree_remove(scratch);
    }
    close(lock);
    return status;
}
