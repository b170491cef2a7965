#include "elf/executable.h"

#include "arch/decode.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { SCRIPT_LINE_BYTES = 256, MOST_LINKS = 40 }; /* both as in Linux */

struct bf_executable bf_executable_of_script(const char *head)
{
    struct bf_executable script = {0};
    if (!g_str_has_prefix(head, "#!"))
        return script;
    const char *name = head + 2 + strspn(head + 2, " \t");
    const size_t length = strcspn(name, " \t\n");
    if (length == 0)
        return script;
    script.interpreter = g_strndup(name, length);
    g_autofree char *rest = g_strstrip(g_strndup(name + length, strcspn(name + length, "\n")));
    if (*rest)
        script.argument = g_steal_pointer(&rest);
    return script;
}

enum bf_isa bf_executable_isa(const GElf_Ehdr *header)
{
    if (header->e_ident[EI_DATA] != ELFDATA2LSB || (header->e_type != ET_EXEC && header->e_type != ET_DYN))
        return BF_ISA_UNKNOWN;
    if (header->e_ident[EI_CLASS] == ELFCLASS32)
        return header->e_machine == EM_ARM ? BF_ISA_ARM : BF_ISA_UNKNOWN;
    return header->e_machine == EM_X86_64 ? BF_ISA_X86_64 : header->e_machine == EM_AARCH64 ? BF_ISA_AARCH64 : 0;
}

static char *loader_of(Elf *elf, const GElf_Ehdr *header)
{
    GElf_Phdr segment;
    for (int i = 0; i < header->e_phnum && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP) {
            Elf_Data *name = elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
            return name ? g_strndup(name->d_buf, name->d_size) : NULL;
        }
    }
    return NULL;
}

static bool uses_past_armv8_2(Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        Elf_Data *text = header.sh_flags & SHF_EXECINSTR ? elf_rawdata(section, NULL) : NULL;
        if (!text || !text->d_buf)
            continue;
        struct bf_code code = {.isa = BF_ISA_AARCH64, .size = text->d_size, .bytes = text->d_buf};
        if (bf_code_summarize(&code).features & (BF_FEATURE(SVE) | BF_FEATURE(ARMV9)))
            return true;
    }
    return false;
}

static void read_elf(int file, struct bf_executable *program)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header) && (program->isa = bf_executable_isa(&header))) {
        program->interpreter = loader_of(elf, &header);
        program->past_armv8_2 = program->isa == BF_ISA_AARCH64 && uses_past_armv8_2(elf);
    }
    elf_end(elf);
}

struct bf_executable bf_executable_read(const char *path)
{
    struct bf_executable executable = {0};
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || access(path, X_OK) != 0)
        return executable;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return executable;
    char start[SCRIPT_LINE_BYTES] = {0};
    if (read(file, start, sizeof start - 1) > 0)
        executable = bf_executable_of_script(start);
    if (!executable.interpreter)
        read_elf(file, &executable);
    close(file);
    return executable;
}

void bf_executable_clear(struct bf_executable *executable)
{
    g_free(executable->interpreter);
    g_free(executable->argument);
}

/* Replaces the first link in `path` by its target. NULL if there is none. */
static char *follow_first_link(const char *root, const char *path)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        g_autofree char *part = g_strndup(path, end - path), *on_host = g_strconcat(root, part, NULL);
        g_autofree char *target = g_file_read_link(on_host, NULL), *folder = g_path_get_dirname(part);
        if (target) {
            g_autofree char *followed = g_strconcat(target, end, NULL);
            return g_canonicalize_filename(followed, folder);
        }
    }
    return NULL;
}

char *bf_resolve_in_root(const char *root, const char *path)
{
    g_autofree char *inside = g_canonicalize_filename(path, "/");
    for (int links = 0; links < MOST_LINKS; links++) {
        char *followed = follow_first_link(root, inside);
        if (!followed) {
            g_autofree char *on_host = g_strconcat(root, inside, NULL);
            return g_file_test(on_host, G_FILE_TEST_EXISTS) ? g_steal_pointer(&on_host) : NULL;
        }
        g_free(inside);
        inside = followed;
    }
    return NULL;
}
