#include "elf/file.h"

#include <fcntl.h>
#include <unistd.h>

Elf *bf_elf_open(const char *path)
{
    int descriptor = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (!gelf_getehdr(elf, &(GElf_Ehdr){0}) || elf_cntl(elf, ELF_C_FDREAD) != 0)
        g_clear_pointer(&elf, elf_end);
    close(descriptor);
    return elf;
}

unsigned bf_elf_pointer_bytes(Elf *elf)
{
    return gelf_getclass(elf) == ELFCLASS32 ? 4 : 8;
}

enum bf_isa bf_elf_isa(Elf *elf)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        (header.e_type != ET_EXEC && header.e_type != ET_DYN))
        return BF_ISA_UNKNOWN;
    return bf_isa_of_elf(header.e_machine, bf_elf_pointer_bytes(elf));
}

char *bf_elf_loader(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP) {
            Elf_Data *name = elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
            return name ? g_strndup(name->d_buf, name->d_size) : NULL;
        }
    }
    return NULL;
}

bool bf_elf_next_section(Elf *elf, struct bf_elf_section *section)
{
    while ((section->handle = elf_nextscn(elf, section->handle))) {
        section->data = gelf_getshdr(section->handle, &section->header) ? elf_getdata(section->handle, NULL) : NULL;
        if (section->data && section->data->d_buf)
            return true;
    }
    return false;
}

const char *bf_elf_symbol(Elf *elf, const struct bf_elf_section *section, int index, GElf_Sym *symbol)
{
    bool is_table = section->header.sh_type == SHT_SYMTAB || section->header.sh_type == SHT_DYNSYM;
    if (!is_table || !gelf_getsym(section->data, index, symbol))
        return NULL;
    const char *name = elf_strptr(elf, section->header.sh_link, symbol->st_name);
    return name ? name : "";
}
