/* The patterns of code that a row knows, against encodings from Intel's and Arm's manuals. */
#include "unit.h"

#include "arch/arch.h"

#include <glib.h>

#define CODE(text) (const uint8_t *)(text), sizeof(text) - 1

static void string_instructions_repeat_only_with_a_prefix(void **state G_GNUC_UNUSED)
{
    const struct bf_arch *arch = bf_arch(bf_isa_named("x86_64"));
    assert_int_equal(arch->repeat_accesses(CODE("\xf3\x48\xab")), 1);     /* rep stosq */
    assert_int_equal(arch->repeat_accesses(CODE("\xf2\xae")), 1);         /* repne scasb */
    assert_int_equal(arch->repeat_accesses(CODE("\x66\xf3\xa5")), 2);     /* rep movsw */
    assert_int_equal(arch->repeat_accesses(CODE("\x48\xab")), 0);         /* stosq */
    assert_int_equal(arch->repeat_accesses(CODE("\xf3\xc3")), 0);         /* rep ret */
    assert_int_equal(arch->repeat_accesses(CODE("\xf3\x0f\x58\xa4")), 0); /* the start of an addss */
}

static void half_of_a_wide_thumb_instruction_is_no_trap(void **state G_GNUC_UNUSED)
{
    const struct bf_arch *arch = bf_arch(bf_isa_named("arm"));
    assert_int_equal(arch->ending(CODE("\x00\xbf\xff\xde"), true), BF_ENDING_TRAP);         /* nop; udf */
    assert_int_equal(arch->ending(CODE("\xf0\xf7\x00\xa0"), true), BF_ENDING_TRAP);         /* udf.w */
    assert_int_equal(arch->ending(CODE("\x00\xee\xff\xde"), true), BF_ENDING_OTHER);        /* mcr */
    assert_int_equal(arch->ending(CODE("\xf0\x00\xf0\xe7"), false), BF_ENDING_TRAP);        /* udf */
    assert_int_equal(arch->ending(CODE("\x00\x00\x00\xef"), false), BF_ENDING_SYSTEM_CALL); /* svc */
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(string_instructions_repeat_only_with_a_prefix),
                                       cmocka_unit_test(half_of_a_wide_thumb_instruction_is_no_trap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
