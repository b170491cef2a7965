#include "report/json.h"
#include "report/table.h"
#include "report/text.h"
#include "unit.h"
#include "util/figure.h"

static void assert_text(char *actual, const char *expected)
{
    assert_string_equal(actual, expected);
    g_free(actual);
}

static void figures_carry_their_units(void **state G_GNUC_UNUSED)
{
    assert_text(bf_text_number(1234567.4, 2), "1,234,567");
    assert_text(bf_text_number(-999.6, 2), "-1,000");
    assert_text(bf_text_number(9.96, 2), "10");
    assert_text(bf_text_number(0.812, 2), "0.81");
    assert_text(bf_text_count(9.414e9), "9.41 G");
    assert_text(bf_text_count(999.7e6), "1.00 G");
    assert_text(bf_text_count(123456), "123,456");
    assert_text(bf_text_bytes(1.5 * 0x1p30), "1.5 GiB");
    assert_text(bf_text_percent(-1.384), "-138%");
    assert_text(bf_text_percent(-0.001), "0%");
    assert_text(bf_text_seconds(8), "8 s");
    assert_text(bf_text_seconds(0.25), "250 ms");
    assert_text(bf_text_seconds(0.9992), "999 ms");
    assert_text(bf_text_seconds_range(1.94, 0.96, 12.2), "1.9 s (0.96-12)");
    assert_text(bf_text_seconds_range(1200, 900, 1800), "20 min (15-30)");
    assert_text(bf_text_seconds_range(BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN), "n/a");
    assert_text(bf_text_percent(BF_UNKNOWN), "n/a");
    assert_text(bf_text_count(BF_UNKNOWN), "n/a");
}

static void text_cannot_steer_a_terminal(void **state G_GNUC_UNUSED)
{
    assert_text(bf_text_printable("a\033[2J\r\xff\xc2\x9b я"), "a\\x1b[2J\\x0d\\xff\\xc2\\x9b я");
    assert_text(bf_text_printable("cut \xe2\x82"), "cut \\xe2\\x82");
}

static void a_shell_reads_any_command_back(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) expected = g_string_new(NULL);
    g_auto(GStrv) words = g_new0(char *, 203);
    words[0] = g_strdup("printf");
    words[1] = g_strdup("<%s>");
    for (int i = 2; i < 202; i++) {
        static const char awkward[] = "'\"\\$`*~ x1f;";
        words[i] = g_malloc0(7);
        for (int at = 0; at < i % 7; at++)
            words[i][at] =
                (char)(g_rand_int_range(random, 0, 4) ? awkward[g_rand_int_range(random, 0, sizeof awkward - 1)]
                                                      : g_rand_int_range(random, 1, 256));
        g_string_append_printf(expected, "<%s>", words[i]);
    }
    g_autofree char *line = bf_text_command(words);
    char *printed = NULL;
    assert_true(g_spawn_sync(NULL, (char *[]){"bash", "-c", line, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                             &printed, NULL, NULL, NULL));
    assert_text(printed, expected->str);
}

static struct bf_table *two_rows(const char *first, const char *second)
{
    struct bf_table *table = bf_table_new();
    bf_table_column(table, "name", BF_ALIGN_LEFT);
    bf_table_column(table, "n", BF_ALIGN_RIGHT);
    bf_table_text(table, first);
    bf_table_figure(table, -12.5);
    bf_table_text(table, second);
    bf_table_figure(table, BF_UNKNOWN);
    return table;
}

static char *as_text(struct bf_table *table)
{
    GString *out = g_string_new(NULL);
    bf_table_write_text(table, false, out);
    bf_table_free(table);
    return g_string_free(out, FALSE);
}

static void columns_line_up_by_width_on_screen(void **state G_GNUC_UNUSED)
{
    assert_text(as_text(two_rows("плата", "基板")), "name       n\nплата  -12.5\n基板     n/a\n");
}

static void a_long_first_cell_gets_a_line_of_its_own(void **state G_GNUC_UNUSED)
{
    g_autofree char *name = g_strnfill(97, 'x');
    g_autofree char *expected = g_strdup_printf("name%96s\n%s\n%100s\nb%99s\n", "n", name, "-12.5", "n/a");
    assert_text(as_text(two_rows(name, "b")), expected);
}

static void csv_disarms_formulas_but_not_numbers(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct bf_table *table = two_rows("=cmd(\"a\",1)", "-x");
    bf_table_write_csv(table, out);
    assert_string_equal(out->str, "name,n\n\"'=cmd(\"\"a\"\",1)\",-12.5\n'-x,\n");
    bf_table_free(table);
}

static void json_has_whole_integers_nulls_and_valid_text(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) out = g_string_new(NULL);
    cJSON *array = cJSON_CreateArray();
    bf_json_figure(array, NULL, 9007199254740991.0);
    bf_json_figure(array, NULL, BF_UNKNOWN);
    bf_json_figure(array, NULL, INFINITY);
    bf_json_text(array, NULL, "\033\xff\xc2\x9b");
    bf_json_finish(array, out);
    assert_string_equal(out->str, "[9007199254740991, null, null, \"\\u001b\ufffd\\u009b\"]\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_carry_their_units),
        cmocka_unit_test(text_cannot_steer_a_terminal),
        cmocka_unit_test(a_shell_reads_any_command_back),
        cmocka_unit_test(columns_line_up_by_width_on_screen),
        cmocka_unit_test(a_long_first_cell_gets_a_line_of_its_own),
        cmocka_unit_test(csv_disarms_formulas_but_not_numbers),
        cmocka_unit_test(json_has_whole_integers_nulls_and_valid_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
