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
        {BF_CALL_READ, {0, 63, 3}},        /* read */
        {BF_CALL_READ, {45, 207, 292}},    /* recvfrom, which some architectures pass through socketcall */
        {BF_CALL_WAIT, {65, 193, 298}},    /* semop, which some pass through ipc */
        {BF_CALL_MMAP, {9, 222, 192}},     /* mmap, or mmap2 */
        {BF_CALL_FUTEX, {202, 98, 422}},   /* futex, or futex_time64 */
        {BF_CALL_EXEC, {322, 281, 387}},   /* execveat */
        {BF_CALL_POLL, {441, 441, 441}},   /* epoll_pwait2 */
        {BF_CALL_PLAIN, {39, 172, 20}},    /* getpid */
        {BF_CALL_PLAIN, {-1, 512, 983045}} /* beyond the table; the last is set_tls */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        bf_system_calls_init(bf_isa_named(names[i]));
        for (size_t call = 0; call < G_N_ELEMENTS(calls); call++)
            assert_int_equal(bf_call_meaning_of(calls[call].numbers[i]).kind, calls[call].kind);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_architecture_has_its_own_numbers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
