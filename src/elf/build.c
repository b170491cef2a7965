#include "elf/build.h"

#include "diag/warnings.h"
#include "elf/file.h"

enum { ENOUGH_CODE_BYTES = 4 << 20 };

void bf_reloads_add(struct bf_reloads *reloads, const struct bf_code *code, double times)
{
    const struct bf_arch *arch = bf_arch(code->isa);
    reloads->bytes += times * code->size;
    for (uint32_t at = 0; at + 4 <= code->size; at += code->thumb ? 2 : arch->instruction_alignment)
        reloads->reload_bytes += times * arch->reload_bytes(code->bytes + at, code->thumb);
}

bool bf_reloads_look_unoptimised(struct bf_reloads reloads, enum bf_isa isa)
{
    return isa && reloads.reload_bytes > bf_arch(isa)->unoptimised_reload_share * reloads.bytes;
}

static void warn_of_instrumentation(GPtrArray *warnings, const char *symbol)
{
    static const struct {
        const char *prefix, *name;
    } sanitizers[] = {{"__asan_init", "ASan"},
                      {"__hwasan_init", "HWASan"},
                      {"__tsan_init", "TSan"},
                      {"__msan_init", "MSan"},
                      {"__ubsan_handle_", "UBSan"}};
    for (size_t i = 0; i < G_N_ELEMENTS(sanitizers); i++)
        if (g_str_has_prefix(symbol, sanitizers[i].prefix))
            bf_warn(warnings, BF_WARNING_SANITIZER_BUILD, sanitizers[i].name);
    if (g_str_has_prefix(symbol, "__gcov_init"))
        bf_warn(warnings, BF_WARNING_COVERAGE_BUILD, NULL);
}

static void add_function(struct bf_reloads *reloads, Elf *elf, enum bf_isa isa, const GElf_Sym *symbol)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_getscn(elf, symbol->st_shndx);
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    bool thumb = bf_arch(isa)->has_thumb && symbol->st_value & 1;
    uint64_t offset = data ? symbol->st_value - thumb - header.sh_addr : 0;
    if (data && data->d_buf && offset < data->d_size && symbol->st_size <= data->d_size - offset)
        bf_reloads_add(reloads, &(struct bf_code){isa, thumb, symbol->st_size, (uint8_t *)data->d_buf + offset}, 1);
}

/* Up to `most` bytes of a section of code, taken for Thumb where there is such a thing. */
static struct bf_code code_of(const struct bf_elf_section *section, enum bf_isa isa, size_t most)
{
    return (struct bf_code){isa, bf_arch(isa)->has_thumb, MIN(section->data->d_size, most), section->data->d_buf};
}

bool bf_build_inspect(const char *path, GPtrArray *warnings, void (*check_library)(GPtrArray *, const char *name))
{
    g_autoptr(Elf) elf = bf_elf_open(path);
    enum bf_isa isa = bf_elf_isa(elf);
    /* Code in a static program is mostly the C library's, so main is judged apart. */
    struct bf_reloads in_all = {0}, in_main = {0};
    for (struct bf_elf_section section = {0}; bf_elf_next_section(elf, &section);) {
        GElf_Sym symbol;
        GElf_Dyn entry;
        const char *name;
        for (int i = 0; (name = bf_elf_symbol(elf, &section, i, &symbol)); i++) {
            /* Some libraries refer weakly to a sanitizer, to work with it if it is there. */
            if (GELF_ST_BIND(symbol.st_info) != STB_WEAK || symbol.st_shndx != SHN_UNDEF)
                warn_of_instrumentation(warnings, name);
            if (isa && g_str_equal(name, "main"))
                add_function(&in_main, elf, isa, &symbol);
        }
        for (int i = 0; section.header.sh_type == SHT_DYNAMIC && gelf_getdyn(section.data, i, &entry); i++)
            if (entry.d_tag == DT_NEEDED && (name = elf_strptr(elf, section.header.sh_link, entry.d_un.d_val)))
                check_library(warnings, name);
        if (isa && section.header.sh_flags & SHF_EXECINSTR) {
            struct bf_code code = code_of(&section, isa, ENOUGH_CODE_BYTES);
            bf_reloads_add(&in_all, &code, 1);
        }
    }
    return bf_reloads_look_unoptimised(in_all, isa) || bf_reloads_look_unoptimised(in_main, isa);
}

unsigned bf_build_features(const char *path)
{
    g_autoptr(Elf) elf = bf_elf_open(path);
    enum bf_isa isa = bf_elf_isa(elf);
    unsigned features = 0;
    for (struct bf_elf_section section = {0}; isa && bf_elf_next_section(elf, &section);) {
        struct bf_code code = code_of(&section, isa, UINT32_MAX);
        features |= section.header.sh_flags & SHF_EXECINSTR ? bf_code_summarize(&code).features : 0;
    }
    return features;
}
