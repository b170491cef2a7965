/* From a file's bytes to text. */
#include "unit.h"
#include "util/input.h"

#include <string.h>

static void every_letter_survives_each_unicode_encoding(void **state G_GNUC_UNUSED)
{
    static const char *const texts[] = {"", "café", "müller,4", "5 µs", "1\u00a0234", "плата", "板", "~{ab~}", "🍓"};
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GString) unmarked = bf_input_decode(texts[i], strlen(texts[i]));
        assert_string_equal(unmarked->str, texts[i]);
        g_autofree char *marked = g_strconcat("\uFEFF", texts[i], NULL);
        for (size_t j = 0; j < G_N_ELEMENTS(encodings); j++) {
            gsize size = 0;
            g_autofree char *bytes = g_convert(marked, -1, encodings[j], "UTF-8", NULL, &size, NULL);
            g_autoptr(GString) text = bf_input_decode(bytes, size);
            assert_string_equal(text->str, texts[i]);
        }
    }
}

static void other_bytes_leave_a_trace_and_spoil_nothing_else(void **state G_GNUC_UNUSED)
{
    static const char bytes[] = "caf\xE9\0\xFF\né\xE2", expected[] = "caf\uFFFD\0\uFFFD\né\uFFFD";
    g_autoptr(GString) text = bf_input_decode(bytes, sizeof bytes - 1);
    assert_int_equal(text->len, sizeof expected - 1);
    assert_memory_equal(text->str, expected, sizeof expected);
    g_autoptr(GString) half_a_character = bf_input_decode("\xFF\xFEx\0y", 5);
    assert_string_equal(half_a_character->str, "x" BF_UNDECODABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_letter_survives_each_unicode_encoding),
        cmocka_unit_test(other_bytes_leave_a_trace_and_spoil_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
