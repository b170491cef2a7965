/* workarounds.h: for what QEMU gets wrong or does not tell a plugin. Each says which versions need it. */
#pragma once

#include "arch/decode.h"
#include "plugin/syscalls.h"
#include "plugin/workarounds/qemu_api.h"
#include "profile/shared/records.h"

/* Version 11.1 changed the arguments of these callbacks. Each is called by the thread concerned. */
struct bf_qemu_callbacks {
    void (*translation)(struct qemu_block *block);
    void (*call)(const struct bf_system_call *call);
    void (*result)(int64_t result);
    void (*thread_exit)(void);
    void (*process_exit)(void);
};
void bf_qemu_register(uint64_t id, struct bf_qemu_callbacks given);

/* No version says whether a block is Thumb, and 7.2 gives a wrong extent at the end of a page. Sets `code`, and returns
 * how many of the listed instructions will run: 0 for a block that has no code. */
size_t bf_qemu_block_code(const struct qemu_block *block, enum bf_isa isa, struct bf_code *code);

/* Every version catches signals that the program inherits as ignored, as under nohup. That cuts sleeps short, and lets
 * them kill what the program executes. Note them before QEMU sets its handlers, and restore them afterwards. Only the
 * first restoring has an effect, since the program may go on to set handlers of its own. */
void bf_qemu_note_ignored_signals(void);
void bf_qemu_restore_ignored_signals(void);

/* Before version 9.0 a plugin cannot read registers, so the auxiliary vector is searched for from an address that the
 * program uses early. 0 unless that address is near the bottom of the first stack. */
uint64_t bf_qemu_find_auxv(const struct bf_guest *guest, uint64_t address);
/* Makes the environment before `auxv` what the program's parent gave: no variable is disguised (see launch.h), and
 * their order, which versions before 8.1 reverse, is that of QEMU's own. */
void bf_qemu_restore_environment(const struct bf_guest *guest, uint64_t auxv);

/* No version says why a program got SIGBUS. QEMU makes up the one for an unaligned access, while any other comes from
 * the host, and this notes those in `*record`. Call it once QEMU has set its handlers; later calls do nothing. */
void bf_qemu_watch_bus_errors(struct bf_process_record *const *record);
