#include "plugin/workarounds/workarounds.h"

#include "profile/shared/launch.h"

#include <elf.h>
#include <signal.h>
#include <unistd.h>

enum { SEARCH_WORDS = 1 << 19 };

/* Not those of faults, which QEMU must catch. */
static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
static bool ignored[G_N_ELEMENTS(signals)];

void bf_qemu_note_ignored_signals(void)
{
    struct sigaction action;
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        ignored[i] = sigaction(signals[i], NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void bf_qemu_restore_ignored_signals(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (ignored[i]) {
            signal(signals[i], SIG_IGN);
            ignored[i] = false;
        }
}

/* QEMU's auxiliary vector follows the environment's null, and opens with AT_PHDR, AT_PHENT and AT_PHNUM. */
uint64_t bf_qemu_find_auxv(const struct bf_guest *guest, uint64_t address)
{
    uint64_t size = bf_guest_word_bytes(guest), word;
    uint64_t start = address / size * size, readable = start;
    for (uint64_t at = start; at < start + SEARCH_WORDS * size; at += size) {
        if (at >= readable) {
            if (!bf_guest_read_word(guest, at, &word))
                break;
            readable = (at | 4095) + 1;
        }
        uint64_t auxv = at - 4 * size;
        if (at >= start + 5 * size && bf_guest_word(guest, at) == AT_PHNUM &&
            bf_guest_word(guest, at - 2 * size) == AT_PHENT && bf_guest_word(guest, auxv) == AT_PHDR &&
            bf_guest_word(guest, auxv - size) == 0)
            return auxv;
    }
    return 0;
}

void bf_qemu_restore_environment(const struct bf_guest *guest, uint64_t auxv)
{
    uint64_t size = bf_guest_word_bytes(guest), last = auxv - 2 * size, first = last + size;
    while (bf_guest_word(guest, first - size))
        first -= size;
    if (first < last && g_strcmp0(bf_guest_pointer(guest, bf_guest_word(guest, first)), environ[0]) != 0) {
        for (uint64_t low = first, high = last; low < high; low += size, high -= size) {
            uint64_t word = bf_guest_word(guest, low);
            bf_guest_set_word(guest, low, bf_guest_word(guest, high));
            bf_guest_set_word(guest, high, word);
        }
    }
    for (uint64_t at = first; at <= last; at += size)
        bf_launch_undisguise(bf_guest_pointer(guest, bf_guest_word(guest, at)));
}
