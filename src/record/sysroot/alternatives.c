#include "record/sysroot/alternatives.h"

#include "record/sysroot/tool.h"
#include "record/sysroot/tree.h"

#include <stdlib.h>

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

int bf_alternatives_install(const GPtrArray *archives, const char *root, struct bf_error *err)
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
