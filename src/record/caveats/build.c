#include "diag/warnings.h"
#include "record/caveats/caveats.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* An unoptimised build keeps every variable in the stack frame, and loads it into the same scratch register for each
 * use. The corpus spends at most 5.6% of its executed arm64 bytes on such loads, and under 2.5% on
 * the other two, where the example programs at -O0 spend 8% to 29%. */
static const double unoptimised_reload_shares[BF_ISA_COUNT] = {
    [BF_ISA_X86_64] = 0.05, [BF_ISA_AARCH64] = 0.075, [BF_ISA_ARM] = 0.06};
/* A library that only ran its initialisers was linked, but not used. */
static const double least_library_bytes = 200e3;

struct code_tally {
    double bytes, reload_bytes;
};

/* The length of such a load at `at`, where at least four bytes are left, or 0. */
static unsigned reload_length(enum bf_isa isa, bool thumb, const uint8_t *at)
{
    uint32_t word = at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
    if (isa == BF_ISA_X86_64) /* mov or movss or movsd, from below rbp to register 0, 1 or 2 */
        return (at[0] == 0x8B || at[0] == 0x10) && (at[1] & 0xE7) == 0x45 && at[2] >= 0x80 ? 4 : 0;
    if (isa == BF_ISA_AARCH64) /* ldr of 32 or 64 bits from sp, to register 0 or 1 (GCC) or 8 or 9 (Clang) */
        return (word & 0xBBC003F6) == 0xB94003E0 ? 4 : 0;
    if (thumb) /* ldr r2 or r3 from r7 */
        return (word & 0xF83E) == 0x683A ? 2 : 0;
    return (word & 0xFFFFE000) == 0xE51B2000 ? 4 : 0; /* ldr r2 or r3 from below fp */
}

static void tally_code(struct code_tally *tally, const struct bf_code *code, double times)
{
    unsigned step = code->isa == BF_ISA_X86_64 ? 1 : code->thumb ? 2 : 4;
    tally->bytes += times * code->size;
    for (uint32_t at = 0; at + 4 <= code->size; at += step)
        tally->reload_bytes += times * reload_length(code->isa, code->thumb, code->bytes + at);
}

/* Weighs code by how often it ran, so it finds the slow part in any library or child process. */
static struct code_tally inspect_trace(const struct bf_trace *trace, GPtrArray *warnings)
{
    struct code_tally tally = {0};
    g_autofree double *module_bytes = g_new0(double, trace->modules->len + 1);
    for (unsigned i = 0; i < trace->threads->len; i++) {
        const GArray *counts = g_array_index(trace->threads, struct bf_thread, i).counts;
        for (unsigned j = 0; j < counts->len; j++) {
            const struct bf_block_count *count = &g_array_index(counts, struct bf_block_count, j);
            const struct bf_block *block = &g_array_index(trace->blocks, struct bf_block, count->block);
            /* A JIT compiler's output is not the user's to optimise. */
            if (block->module == BF_NONE)
                continue;
            tally_code(&tally, &block->code, (double)count->executions);
            module_bytes[block->module] += (double)count->executions * block->code.size;
        }
    }
    for (unsigned module = 0; module < trace->modules->len; module++)
        if (module_bytes[module] > least_library_bytes)
            bf_caveats_of_file(warnings, trace->modules->pdata[module]);
    return tally;
}

static void warn_of_symbol(GPtrArray *warnings, const char *name)
{
    static const struct {
        const char *prefix, *what, *option;
    } marks[] = {{"__asan_init", "a sanitizer (ASan)", "-fsanitize"},
                 {"__hwasan_init", "a sanitizer (HWASan)", "-fsanitize"},
                 {"__tsan_init", "a sanitizer (TSan)", "-fsanitize"},
                 {"__msan_init", "a sanitizer (MSan)", "-fsanitize"},
                 {"__ubsan_handle_", "a sanitizer (UBSan)", "-fsanitize"},
                 {"__gcov_init", "coverage counters", "--coverage or -fprofile-generate"}};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (g_str_has_prefix(name, marks[i].prefix))
            bf_warn_sentence(
                warnings,
                "the program is built with %s, which can make it several times slower; build it without %s and "
                "record again",
                marks[i].what, marks[i].option);
}

struct elf_file {
    Elf *elf;
    enum bf_isa isa;
    GPtrArray *warnings;
    struct code_tally text, main;
};

/* Code in a static program is mostly the C library's, so main is judged apart. */
static void tally_main(struct elf_file *file, const GElf_Sym *symbol)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_getscn(file->elf, symbol->st_shndx);
    Elf_Data *data = section && gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    bool thumb = file->isa == BF_ISA_ARM && symbol->st_value & 1;
    uint64_t offset = data ? symbol->st_value - thumb - header.sh_addr : 0;
    if (data && data->d_buf && offset < data->d_size && symbol->st_size <= data->d_size - offset)
        tally_code(&file->main, &(struct bf_code){file->isa, thumb, symbol->st_size, (uint8_t *)data->d_buf + offset},
                   1);
}

static void inspect_section(struct elf_file *file, const GElf_Shdr *header, Elf_Data *data)
{
    GElf_Sym symbol;
    GElf_Dyn entry;
    bool symbols = header->sh_type == SHT_SYMTAB || header->sh_type == SHT_DYNSYM;
    for (int i = 0; symbols && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, header->sh_link, symbol.st_name);
        /* Some libraries refer weakly to a sanitizer, to work with it if it is there. */
        if (name && (GELF_ST_BIND(symbol.st_info) != STB_WEAK || symbol.st_shndx != SHN_UNDEF))
            warn_of_symbol(file->warnings, name);
        if (g_strcmp0(name, "main") == 0)
            tally_main(file, &symbol);
    }
    for (int i = 0; header->sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &entry); i++) {
        const char *name = entry.d_tag == DT_NEEDED ? elf_strptr(file->elf, header->sh_link, entry.d_un.d_val) : NULL;
        if (name)
            bf_caveats_of_file(file->warnings, name);
    }
    enum { ENOUGH_CODE_BYTES = 4 << 20 };
    if (header->sh_flags & SHF_EXECINSTR && data->d_buf)
        tally_code(
            &file->text,
            &(struct bf_code){file->isa, file->isa == BF_ISA_ARM, MIN(data->d_size, ENOUGH_CODE_BYTES), data->d_buf},
            1);
}

static bool is_unoptimised(struct code_tally tally, enum bf_isa isa)
{
    return tally.reload_bytes > unoptimised_reload_shares[isa] * tally.bytes;
}

/* Whether it looks unoptimised. A script, or a file that cannot be read, does not. */
static bool inspect_file(const char *path, enum bf_isa isa, GPtrArray *warnings)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    struct elf_file file = {.elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL), .isa = isa, .warnings = warnings};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));) {
        GElf_Shdr header;
        Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
        if (data)
            inspect_section(&file, &header, data);
    }
    elf_end(file.elf);
    close(descriptor);
    return isa != BF_ISA_UNKNOWN && (is_unoptimised(file.text, isa) || is_unoptimised(file.main, isa));
}

void bf_caveats_of_build(struct bf_profile *profile, const char *path)
{
    bool unoptimised = inspect_file(path, profile->isa, profile->warnings);
    if (profile->trace)
        unoptimised = is_unoptimised(inspect_trace(profile->trace, profile->warnings), profile->isa);
    if (unoptimised)
        bf_warn_sentence(profile->warnings,
                         "the program seems to be an unoptimised (debug) build, which can be several times "
                         "slower than a release; build it with -O2 and record again");
}
