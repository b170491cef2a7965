#include "plugin/startup.h"

#include <elf.h>
#include <glib.h>
#include <string.h>

#define BIT(n) ((uint64_t)1 << (n))
#define BITS(first, last) (BIT((last) + 1) - BIT(first))

/* A flag above ASCII on a variable's first letter keeps its length, and so lets it be restored where it stands. */
enum { DISGUISE = 0x80, SEARCH_WORDS = 1 << 19 };

/* The bits of AT_HWCAP and AT_HWCAP2, from Linux's asm/hwcap.h. HWCAP_CPUID is never shown: it invites a program to
 * read the ID registers, which tell of the emulated core and not of the board. */
struct capabilities {
    uint64_t first, second;
};
static const struct capabilities always[BF_ISA_COUNT] = {
    [BF_ISA_AARCH64] = {BITS(0, 2), 0},
    [BF_ISA_ARM] = {BITS(0, 15) | BITS(19, 21), 0},
};
static const struct capabilities optional[BF_ISA_COUNT][BF_FEATURE_COUNT] = {
    [BF_ISA_AARCH64] = {[BF_FEATURE_CRYPTO] = {BITS(3, 6), 0},
                        [BF_FEATURE_CRC32] = {BIT(7), 0},
                        [BF_FEATURE_LSE] = {BIT(8), 0},
                        [BF_FEATURE_FP16] = {BITS(9, 10), 0},
                        [BF_FEATURE_RDM] = {BIT(12), 0},
                        [BF_FEATURE_RCPC] = {BIT(15), 0},
                        [BF_FEATURE_DOTPROD] = {BIT(20), 0},
                        [BF_FEATURE_SVE] = {BIT(22), BIT(1)},
                        [BF_FEATURE_ARMV9] = {BITS(13, 14) | BITS(16, 19) | BIT(21) | BITS(23, 29), BITS(13, 14)}},
    [BF_ISA_ARM] = {[BF_FEATURE_FMA] = {BIT(16), 0},
                    [BF_FEATURE_DIVIDE] = {BITS(17, 18), 0},
                    [BF_FEATURE_FP16] = {BITS(22, 23), 0},
                    [BF_FEATURE_DOTPROD] = {BIT(24), 0},
                    [BF_FEATURE_ARMV9] = {BITS(25, 27), 0},
                    [BF_FEATURE_CRYPTO] = {0, BITS(0, 3)},
                    [BF_FEATURE_CRC32] = {0, BIT(4)}},
};

static bool acts_on_qemu(char first, const char *rest)
{
    return (first == 'L' && g_str_has_prefix(rest, "D_")) || (first == 'Q' && g_str_has_prefix(rest, "EMU_")) ||
           (first == 'G' && g_str_has_prefix(rest, "_")) || (first == 'M' && g_str_has_prefix(rest, "ALLOC_"));
}

void bf_startup_disguise(char *variable)
{
    if (*variable && acts_on_qemu(*variable, variable + 1))
        *variable = (char)(*variable | DISGUISE);
}

static uint64_t word_at(const struct bf_guest *guest, uint64_t address)
{
    uint64_t word = 0;
    memcpy(&word, bf_guest_pointer(guest, address), bf_guest_word_bytes(guest));
    return word;
}

static void set_word(const struct bf_guest *guest, uint64_t address, uint64_t word)
{
    memcpy(bf_guest_pointer(guest, address), &word, bf_guest_word_bytes(guest));
}

/* QEMU's auxiliary vector follows the environment's null, and opens with AT_PHDR, AT_PHENT and AT_PHNUM. 0 if none. */
static uint64_t find_vector(const struct bf_guest *guest, uint64_t address)
{
    uint64_t size = bf_guest_word_bytes(guest), word;
    uint64_t start = address / size * size, readable = start;
    for (uint64_t at = start; at < start + SEARCH_WORDS * size; at += size) {
        if (at >= readable) {
            if (!bf_guest_read_word(guest, at, &word))
                break;
            readable = (at | 4095) + 1;
        }
        uint64_t vector = at - 4 * size;
        if (at >= start + 5 * size && word_at(guest, at) == AT_PHNUM && word_at(guest, at - 2 * size) == AT_PHENT &&
            word_at(guest, vector) == AT_PHDR && word_at(guest, vector - size) == 0)
            return vector;
    }
    return 0;
}

static void hide_features(const struct bf_guest *guest, uint64_t vector, unsigned features)
{
    struct capabilities shown = always[guest->isa];
    for (int feature = 0; feature < BF_FEATURE_COUNT; feature++) {
        if (features & 1U << feature) {
            shown.first |= optional[guest->isa][feature].first;
            shown.second |= optional[guest->isa][feature].second;
        }
    }
    uint64_t size = bf_guest_word_bytes(guest);
    for (uint64_t type; (type = word_at(guest, vector)) != AT_NULL; vector += 2 * size)
        if (type == AT_HWCAP || type == AT_HWCAP2)
            set_word(guest, vector + size,
                     word_at(guest, vector + size) & (type == AT_HWCAP ? shown.first : shown.second));
}

static void restore_environment(const struct bf_guest *guest, uint64_t vector, char *const *environment)
{
    uint64_t size = bf_guest_word_bytes(guest), last = vector - 2 * size, first = last + size;
    while (word_at(guest, first - size))
        first -= size;
    /* QEMU before version 8.1 reverses it. */
    if (first < last && g_strcmp0(bf_guest_pointer(guest, word_at(guest, first)), environment[0]) != 0) {
        for (uint64_t low = first, high = last; low < high; low += size, high -= size) {
            uint64_t word = word_at(guest, low);
            set_word(guest, low, word_at(guest, high));
            set_word(guest, high, word);
        }
    }
    for (uint64_t at = first; at <= last; at += size) {
        char *variable = bf_guest_pointer(guest, word_at(guest, at)), plain = (char)(*variable & ~DISGUISE);
        if (*variable && acts_on_qemu(plain, variable + 1))
            *variable = plain;
    }
}

uint64_t bf_startup_amend(const struct bf_guest *guest, uint64_t address, unsigned features, char *const *environment)
{
    uint64_t vector = find_vector(guest, address);
    if (!vector)
        return 0;
    if (guest->isa != BF_ISA_X86_64)
        hide_features(guest, vector, features);
    restore_environment(guest, vector, environment);
    return vector;
}
