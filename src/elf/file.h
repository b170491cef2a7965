/* file.h: an open ELF file, and its sections and segments. */
#pragma once

#include "arch/arch.h"

#include <gelf.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* NULL unless `path` is a regular ELF file. It holds no descriptor. Close it with elf_end. */
Elf *bf_elf_open(const char *path);
/* Unknown for anything but a linked program or library of an architecture that has a row. */
enum bf_isa bf_elf_isa(Elf *elf);
unsigned bf_elf_pointer_bytes(Elf *elf);
/* The path of a dynamic program's loader, or NULL. Free it with g_free. */
char *bf_elf_loader(Elf *elf);

struct bf_elf_section {
    Elf_Scn *handle;
    GElf_Shdr header;
    Elf_Data *data;
};
/* Steps `section`, which starts zeroed, to the next one that has contents. False after the last. */
bool bf_elf_next_section(Elf *elf, struct bf_elf_section *section);
/* Reads a section's symbol `index`, and returns its name, which may be empty. NULL past the last symbol. */
const char *bf_elf_symbol(Elf *elf, const struct bf_elf_section *section, int index, GElf_Sym *symbol);
