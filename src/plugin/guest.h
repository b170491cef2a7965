/* guest.h: the emulated program's memory. */
#pragma once

#include "arch/arch.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bf_guest {
    enum bf_isa isa;
    uintptr_t base; /* the host address of the program's address 0 */
};

static inline unsigned bf_guest_word_bytes(const struct bf_guest *guest)
{
    return guest->isa == BF_ISA_ARM ? 4 : 8;
}

/* QEMU sign-extends the arguments of a 32-bit program's system calls. */
static inline void *bf_guest_pointer(const struct bf_guest *guest, uint64_t address)
{
    return (void *)(guest->base + (guest->isa == BF_ISA_ARM ? (uint32_t)address : address));
}

/* These fail, with false or NULL, where the program's own access would fault. */
bool bf_guest_read(const struct bf_guest *guest, uint64_t address, void *to, size_t bytes);
bool bf_guest_read_word(const struct bf_guest *guest, uint64_t address, uint64_t *word);
char *bf_guest_read_string(const struct bf_guest *guest, uint64_t address);
/* A null-terminated array of pointers to strings, or none at address 0. Free it with g_strfreev. */
char **bf_guest_read_strings(const struct bf_guest *guest, uint64_t address);
