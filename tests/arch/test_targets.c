/* The rows' decoders, and lifting for a target that no folder describes. */
#include "arch/decode.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static void every_row_decodes_and_every_target_lowers(void **state G_GNUC_UNUSED)
{
    BF_FOR_EACH_ISA (isa) {
        const struct bf_arch *row = bf_arch(isa);
        g_assert(row->decoder && row->decoder->lift);
        assert_true(row->is_target ? row->decoder->decode && row->target && row->target->lower
                                   : row->decoder->summarize && !row->target);
        if (row->is_target)
            assert_int_equal(row->target->register_bytes, row->pointer_bytes);
    }
}

static bool aborts(enum bf_isa isa, enum bf_isa target)
{
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        g_autoptr(GArray) uops = g_array_new(FALSE, FALSE, sizeof(struct bf_uop));
        bf_code_to_uops(&(struct bf_code){.isa = isa, .size = 4, .bytes = (const uint8_t[4]){0}}, target, 0, uops);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

static void an_unknown_architecture_is_never_taken_for_another(void **state G_GNUC_UNUSED)
{
    assert_false(aborts(BF_ISA_X86_64, BF_ISA_AARCH64));
    assert_true(aborts(BF_ISA_UNKNOWN, BF_ISA_AARCH64));
    assert_true(aborts(BF_ISA_X86_64, BF_ISA_UNKNOWN));
    assert_true(aborts(BF_ISA_AARCH64, BF_ISA_X86_64));
}

static unsigned lifted_length(const char *bytes, const struct bf_target_isa *target)
{
    const struct bf_code code = {.isa = BF_ISA_X86_64, .size = strlen(bytes), .bytes = (const uint8_t *)bytes};
    g_autoptr(GArray) uops = g_array_new(FALSE, FALSE, sizeof(struct bf_uop));
    bf_arch(code.isa)->decoder->lift(&code, target, 0, uops);
    return uops->len;
}

static bool fits_five_bits(int64_t value)
{
    return value >= 0 && value < 32;
}

static void lifting_follows_each_property_of_the_target(void **state G_GNUC_UNUSED)
{
    const char *add = "\x83\xc0\x64";  /* add eax, 100 */
    const char *load = "\x8b\x04\xf7"; /* mov eax, [rdi+rsi*8] */
    struct bf_target_isa target = *bf_arch(BF_ISA_AARCH64)->target;
    assert_int_equal(lifted_length(add, &target), 1);
    assert_int_equal(lifted_length(load, &target), 2); /* the address is summed first */

    target.fits_add = fits_five_bits;
    target.has_any_index_scale = true;
    assert_int_equal(lifted_length(add, &target), 2); /* the constant is made first */
    assert_int_equal(lifted_length(load, &target), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_decodes_and_every_target_lowers),
        cmocka_unit_test(an_unknown_architecture_is_never_taken_for_another),
        cmocka_unit_test(lifting_follows_each_property_of_the_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
