/* The numbers that a 32-bit program gets for wide inodes, which the disk of a test seldom has. */
#include "unit.h"

#include "plugin/workarounds/folders.h"

#include <dirent.h>
#include <glib.h>
#include <sys/stat.h>

enum { GETDENTS64 = 217, FSTAT64 = 197, STATX = 397 }; /* from Linux's arch/arm/tools/syscall.tbl */

static void readdir_and_stat_agree_on_a_narrow_inode(void **state G_GNUC_UNUSED)
{
    const uint64_t wide = 0x500000007, other = 0x600000007;
    struct memory {
        struct dirent64 entries[3];
        struct statx extended;
        uint64_t stat64[13]; /* ARM's, which ends with st_ino */
    } memory = {.extended.stx_ino = wide, .stat64[12] = other};
    const uint64_t inodes[] = {wide, other, 7};
    for (int i = 0; i < 3; i++)
        memory.entries[i] = (struct dirent64){.d_ino = inodes[i], .d_off = i + 1, .d_reclen = sizeof *memory.entries};
    struct bf_guest guest = {bf_isa_named("arm"), (uintptr_t)&memory};
    bf_system_calls_init(guest.isa);
    bf_qemu_folders_init();
    bf_qemu_narrow_results(&guest, &(struct bf_system_call){GETDENTS64, {0}}, sizeof memory.entries);
    bf_qemu_narrow_results(&guest, &(struct bf_system_call){STATX, {[4] = offsetof(struct memory, extended)}}, 0);
    bf_qemu_narrow_results(&guest, &(struct bf_system_call){FSTAT64, {[1] = offsetof(struct memory, stat64)}}, 0);
    assert_in_range(memory.entries[0].d_ino, 8, UINT32_MAX);
    assert_in_range(memory.entries[1].d_ino, 8, UINT32_MAX);
    assert_int_not_equal(memory.entries[0].d_ino, memory.entries[1].d_ino);
    assert_int_equal(memory.extended.stx_ino, memory.entries[0].d_ino);
    assert_int_equal(memory.stat64[12], memory.entries[1].d_ino);
    assert_int_equal(memory.entries[2].d_ino, 7);
    assert_int_equal(memory.entries[2].d_off, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(readdir_and_stat_agree_on_a_narrow_inode)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
