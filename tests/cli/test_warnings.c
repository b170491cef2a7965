/* Every row of the table of warnings, and the help that explains it. */
#include "cli/command.h"
#include "diag/warnings.h"
#include "unit.h"

static char *help_on(const char *name)
{
    struct bf_error err;
    GString *out = g_string_new(NULL);
    if (bf_help(name, out, &err) < 0)
        fail_msg("%s", err.message);
    return g_string_free(out, FALSE);
}

static void ids_are_distinct_and_in_kebab_case(void **state G_GNUC_UNUSED)
{
    for (int id = 0; id < BF_WARNING_COUNT; id++) {
        const char *name = bf_warning_table[id].name;
        if (!g_regex_match_simple("^[a-z][a-z0-9]*(-[a-z0-9]+)*$", name, 0, 0) || bf_warning_named(name) != id)
            fail_msg("'%s' is not in kebab case, or is the id of two rows", name);
    }
}

static void blanks_are_balanced_and_take_their_details(void **state G_GNUC_UNUSED)
{
    for (int id = 0; id < BF_WARNING_COUNT; id++) {
        const struct bf_warning_row *row = &bf_warning_table[id];
        const char *balanced = "^([^{}]|\\{[a-z][a-z0-9_ -]*\\})+$";
        if (!g_regex_match_simple(balanced, row->cause, 0, 0) ||
            (row->fix && !g_regex_match_simple(balanced, row->fix, 0, 0)))
            fail_msg("'%s' has an empty text, or a blank that is not {name}", row->name);
        /* It aborts on more blanks than a warning has details. */
        g_autoptr(GPtrArray) warnings = bf_warnings_new();
        const char *text = bf_warn(warnings, id, "<1>")->text;
        assert_int_equal(strstr(text, "<1>") != NULL, strchr(row->cause, '{') || (row->fix && strchr(row->fix, '{')));
    }
}

/* Commands and topics are looked up first, so an id that clashed with one would get other help. */
static void help_lists_and_explains_each(void **state G_GNUC_UNUSED)
{
    g_autofree char *list = help_on("warnings");
    for (int id = 0; id < BF_WARNING_COUNT; id++) {
        const char *name = bf_warning_table[id].name;
        g_autofree char *page = help_on(name), *entry = g_strdup_printf("\n  %s  ", name);
        g_autofree char *shape = g_strdup_printf("^Warning: %s\nCause: +\\S.*\nFix: +\\S.*\nEffect: +\\S", name);
        if (!strstr(list, entry) || !g_regex_match_simple(shape, page, G_REGEX_DOTALL, 0))
            fail_msg("'%s' is not listed, or its help is '%s'", name, page);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_distinct_and_in_kebab_case),
        cmocka_unit_test(blanks_are_balanced_and_take_their_details),
        cmocka_unit_test(help_lists_and_explains_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
