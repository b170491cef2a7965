/* The meanings of system calls, against the numbers in Linux's asm/unistd.h. */
#include "unit.h"

#include "plugin/syscalls.h"

#include <glib.h>

static void each_architecture_has_its_own_numbers(void **state G_GNUC_UNUSED)
{
    static const char *const names[] = {"x86_64", "aarch64", "arm"};
    static const struct {
        enum bf_call_kind kind;
        int numbers[G_N_ELEMENTS(names)];
    } calls[] = {
        {BF_CALL_PLAIN, {0, 63, 3}},          /* read */
        {BF_CALL_SPLICE, {275, 76, 340}},     /* splice */
        {BF_CALL_DISTURB, {66, 191, 300}},    /* semctl, which some pass through ipc */
        {BF_CALL_MMAP, {9, 222, 192}},        /* mmap, or mmap2 */
        {BF_CALL_WAIT, {202, 98, 422}},       /* futex, or futex_time64 */
        {BF_CALL_EXEC_AT, {322, 281, 387}},   /* execveat */
        {BF_CALL_ACCESS_AT, {439, 439, 439}}, /* faccessat2 */
        {BF_CALL_PLAIN, {39, 172, 20}},       /* getpid */
        {BF_CALL_PLAIN, {-1, 512, 983045}}    /* beyond the table; the last is set_tls */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        bf_system_calls_init(bf_isa_named(names[i]));
        for (size_t call = 0; call < G_N_ELEMENTS(calls); call++)
            assert_int_equal(bf_call_kind_of(calls[call].numbers[i]), calls[call].kind);
        g_autofree char *name = bf_call_name(calls[0].numbers[i]);
        assert_string_equal(name, "read");
        assert_int_equal(bf_call_number("read"), calls[0].numbers[i]);
        assert_int_equal(bf_call_number("fork") < 0, g_str_equal(names[i], "aarch64"));
        /* Some architectures pass this one through socketcall. */
        assert_int_equal(bf_call_number("recvfrom"), ((int[]){45, 207, 292})[i]);
        assert_null(bf_call_name(983045));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_architecture_has_its_own_numbers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
