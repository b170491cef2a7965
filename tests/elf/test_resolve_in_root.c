/* Paths inside a sysroot. */
#include "unit.h"

#include "elf/executable.h"
#include "record/sysroot/tree.h"

#include <stdlib.h>
#include <unistd.h>

static void links_never_lead_out_of_the_root(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *link, *target, *found;
    } cases[] = {
        {"/absolute", "/usr/lib", "/usr/lib"},
        {"/relative", "usr/lib", "/usr/lib"},
        {"/above", "../../../usr", "/usr"},
        {"/parent", "absolute/..", "/usr"},
        {"/host", "/proc", NULL},
        {"/loop", "/loop", NULL},
    };
    g_autofree char *made = g_dir_make_tmp("boardfit-XXXXXX", NULL), *root = realpath(made, NULL);
    g_autofree char *libraries = g_strconcat(root, "/usr/lib", NULL);
    assert_int_equal(g_mkdir_with_parents(libraries, 0700), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *link = g_strconcat(root, cases[i].link, NULL);
        assert_int_equal(symlink(cases[i].target, link), 0);
        g_autofree char *found = bf_resolve_in_root(root, cases[i].link);
        g_autofree char *expected = cases[i].found ? g_strconcat(root, cases[i].found, NULL) : NULL;
        assert_int_equal(g_strcmp0(found, expected), 0);
    }
    bf_tree_remove(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(links_never_lead_out_of_the_root)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
