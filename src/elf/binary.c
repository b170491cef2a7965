#include "elf/binary.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { UNWIND_RANK = 1000 };

struct bf_elf_files {
    Elf *elf, *debug;
    GArray *segments; /* GElf_Phdr */
    Dwarf *dwarf;
    bool thumb_bit; /* a function's address says by its lowest bit whether it is Thumb */
};

static Elf *open_elf(const char *path)
{
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    bool ordinary = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    Elf *elf = ordinary ? elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL) : NULL;
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0))
        g_clear_pointer(&elf, elf_end);
    close(descriptor);
    return elf;
}

static char *build_id(Elf *elf)
{
    const void *id;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &id);
    GString *hex = g_string_new(NULL);
    for (ssize_t i = 0; i < length; i++)
        g_string_append_printf(hex, "%02x", ((const uint8_t *)id)[i]);
    return g_string_free(hex, FALSE);
}

/* libdw's own search may ask a debuginfod server, and boardfit never uses the network unasked. */
static Elf *open_debug_file(Elf *elf, const char *path, const char *root)
{
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
    g_autofree char *id = build_id(elf), *folder = g_path_get_dirname(path);
    if (!*id)
        return NULL;
    g_auto(GStrv) places = g_new0(char *, 4);
    places[0] = g_strdup_printf("%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id, id + 2);
    places[1] = link ? g_build_filename(folder, link, NULL) : NULL;
    places[2] = link ? g_build_filename(folder, ".debug", link, NULL) : NULL;
    for (char **place = places; *place; place++) {
        Elf *debug = open_elf(*place);
        g_autofree char *its_id = debug ? build_id(debug) : NULL;
        if (g_strcmp0(id, its_id) == 0)
            return debug;
        elf_end(debug);
    }
    return NULL;
}

/* The loaded segment that holds an address, or with `by_offset` an offset. */
static const GElf_Phdr *segment_of(const struct bf_binary *binary, uint64_t place, bool by_offset)
{
    const GArray *segments = binary->files->segments;
    for (unsigned i = 0; i < segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(segments, GElf_Phdr, i);
        if (segment->p_type == PT_LOAD &&
            place - (by_offset ? segment->p_offset : segment->p_vaddr) < segment->p_filesz)
            return segment;
    }
    return NULL;
}

static void add_function(struct bf_binary *binary, uint64_t address, struct bf_symbol symbol)
{
    address &= ~(uint64_t)binary->files->thumb_bit;
    const GElf_Phdr *segment = segment_of(binary, address, false);
    if (!segment)
        return;
    symbol.offset = address - segment->p_vaddr + segment->p_offset;
    g_array_append_val(binary->symbols, symbol);
}

static void read_symbols(struct bf_binary *binary, Elf *elf, Elf_Data *data, size_t names)
{
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, names, entry.st_name);
        int type = GELF_ST_TYPE(entry.st_info);
        if (!name || !*name)
            continue;
        g_hash_table_add(binary->names, (char *)name);
        if (entry.st_shndx == SHN_UNDEF)
            g_hash_table_add(binary->needed, (char *)name);
        else if (type == STT_FUNC || type == STT_GNU_IFUNC)
            add_function(
                binary, entry.st_value,
                (struct bf_symbol){.bytes = entry.st_size,
                                   .name = name,
                                   .indirect = type == STT_GNU_IFUNC,
                                   .rank = 2 * MIN(strspn(name, "_"), 9) + (GELF_ST_BIND(entry.st_info) == STB_LOCAL)});
    }
}

static bool has_indirect_relocation(Elf_Data *data, bool with_addends)
{
    GElf_Rela full;
    GElf_Rel brief;
    for (int i = 0; with_addends ? !!gelf_getrela(data, i, &full) : !!gelf_getrel(data, i, &brief); i++) {
        uint64_t type = GELF_R_TYPE(with_addends ? full.r_info : brief.r_info);
        if (type == R_AARCH64_IRELATIVE || type == R_ARM_IRELATIVE)
            return true;
    }
    return false;
}

static void read_sections(struct bf_binary *binary, Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
            read_symbols(binary, elf, elf_getdata(section, NULL), header.sh_link);
        else if (header.sh_type == SHT_RELA || header.sh_type == SHT_REL)
            binary->has_indirect_calls |=
                has_indirect_relocation(elf_getdata(section, NULL), header.sh_type == SHT_RELA);
        binary->has_all_symbols |= header.sh_type == SHT_SYMTAB;
    }
}

/* .eh_frame_hdr lists where each function starts, and survives stripping. Every linker writes it in one encoding. */
static void read_unwind_starts(struct bf_binary *binary, const GElf_Phdr *table)
{
    enum { HEADER_BYTES = 12, ENTRY_BYTES = 8 };
    static const uint8_t encoding[] = {1, 0x1b, 0x03, 0x3b};
    if (table->p_offset > binary->size || table->p_filesz > binary->size - table->p_offset ||
        table->p_filesz < HEADER_BYTES || memcmp(binary->bytes + table->p_offset, encoding, sizeof encoding) != 0)
        return;
    for (uint64_t at = HEADER_BYTES; at + ENTRY_BYTES <= table->p_filesz; at += ENTRY_BYTES) {
        int32_t start;
        memcpy(&start, binary->bytes + table->p_offset + at, sizeof start);
        add_function(binary, table->p_vaddr + start, (struct bf_symbol){.rank = UNWIND_RANK});
    }
}

/* Without any version, as in sin@GLIBC_2.17. */
static int name_length(const struct bf_symbol *symbol)
{
    return symbol->name ? (int)strcspn(symbol->name, "@") : 0;
}

/* Of names with one rank the shortest comes first: sin, and not its alias sinf64. */
static int by_offset_and_rank(const void *left, const void *right)
{
    const struct bf_symbol *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset > b->offset ? 1 : -1;
    return a->rank != b->rank ? (int)a->rank - (int)b->rank : name_length(a) - name_length(b);
}

struct bf_binary *bf_binary_open(const char *path, const char *root)
{
    GElf_Ehdr header;
    Elf *elf = open_elf(path);
    if (!elf || !gelf_getehdr(elf, &header)) {
        elf_end(elf);
        return NULL;
    }
    struct bf_binary *binary = g_new0(struct bf_binary, 1);
    binary->bytes = (const uint8_t *)elf_rawfile(elf, &binary->size);
    binary->arm64 = header.e_machine == EM_AARCH64;
    binary->symbols = g_array_new(FALSE, FALSE, sizeof(struct bf_symbol));
    binary->names = g_hash_table_new(g_str_hash, g_str_equal);
    binary->needed = g_hash_table_new(g_str_hash, g_str_equal);
    struct bf_elf_files *files = binary->files = g_new(struct bf_elf_files, 1);
    *files = (struct bf_elf_files){.elf = elf,
                                   .debug = open_debug_file(elf, path, root),
                                   .segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr)),
                                   .thumb_bit = header.e_machine == EM_ARM};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        g_array_append_val(files->segments, segment);
    for (unsigned i = 0; i < files->segments->len; i++)
        if (g_array_index(files->segments, GElf_Phdr, i).p_type == PT_GNU_EH_FRAME)
            read_unwind_starts(binary, &g_array_index(files->segments, GElf_Phdr, i));
    read_sections(binary, elf);
    if (files->debug)
        read_sections(binary, files->debug);
    g_array_sort(binary->symbols, by_offset_and_rank);
    return binary;
}

void bf_binary_close(struct bf_binary *binary)
{
    if (!binary)
        return;
    dwarf_end(binary->files->dwarf);
    elf_end(binary->files->debug);
    elf_end(binary->files->elf);
    g_array_unref(binary->files->segments);
    g_free(binary->files);
    g_array_unref(binary->symbols);
    g_hash_table_unref(binary->names);
    g_hash_table_unref(binary->needed);
    g_free(binary);
}

struct bf_symbol bf_binary_function_at(const struct bf_binary *binary, uint64_t offset)
{
    const struct bf_symbol *symbols = (const struct bf_symbol *)(void *)binary->symbols->data;
    size_t next = 0;
    for (size_t end = binary->symbols->len; next < end;) {
        size_t middle = (next + end) / 2;
        if (symbols[middle].offset <= offset)
            next = middle + 1;
        else
            end = middle;
    }
    if (next == 0)
        return (struct bf_symbol){0};
    size_t first = next - 1;
    while (first > 0 && symbols[first - 1].offset == symbols[first].offset)
        first--;
    struct bf_symbol found = symbols[first];
    uint64_t room = (next < binary->symbols->len ? symbols[next].offset : binary->size) - found.offset;
    found.bytes = found.bytes ? MIN(found.bytes, room) : room;
    return offset - found.offset < found.bytes ? found : (struct bf_symbol){0};
}

char *bf_binary_source_at(struct bf_binary *binary, uint64_t offset)
{
    struct bf_elf_files *files = binary->files;
    const GElf_Phdr *segment = segment_of(binary, offset, true);
    if (!files->dwarf)
        files->dwarf = dwarf_begin_elf(files->debug ? files->debug : files->elf, DWARF_C_READ, NULL);
    if (!segment || !files->dwarf)
        return NULL;
    Dwarf_Addr address = offset - segment->p_offset + segment->p_vaddr;
    Dwarf_Die unit;
    /* clang leaves out the index that dwarf_addrdie needs. */
    for (Dwarf_CU *at = NULL; dwarf_get_units(files->dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Line *line = dwarf_haspc(&unit, address) > 0 ? dwarf_getsrc_die(&unit, address) : NULL;
        const char *path = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
        int number;
        if (path && dwarf_lineno(line, &number) == 0) {
            g_autofree char *name = g_path_get_basename(path);
            return g_strdup_printf("%s:%d", name, number);
        }
    }
    return NULL;
}
