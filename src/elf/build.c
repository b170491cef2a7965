#include "elf/build.h"

#include "diag/warnings.h"

#include <string.h>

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

static void warn_of_symbol(GPtrArray *warnings, const char *symbol)
{
    static const struct {
        const char *prefix;
        enum bf_warning_id warning;
        const char *detail;
    } marks[] = {
        {"__asan_init", BF_WARNING_SANITIZER_BUILD, "ASan"},
        {"__hwasan_init", BF_WARNING_SANITIZER_BUILD, "HWASan"},
        {"__tsan_init", BF_WARNING_SANITIZER_BUILD, "TSan"},
        {"__msan_init", BF_WARNING_SANITIZER_BUILD, "MSan"},
        {"__ubsan_handle_", BF_WARNING_SANITIZER_BUILD, "UBSan"},
        {"__gcov_init", BF_WARNING_COVERAGE_BUILD, NULL},
        {"llvm_gcov_init", BF_WARNING_COVERAGE_BUILD, NULL},
        /* Rust's functions that only return a constant or their argument, which any optimiser inlines. */
        {"_ZN54_$LT$$LP$$RP$$u20$as$u20$std..process..Termination$GT$6report", BF_WARNING_UNOPTIMISED_BUILD, NULL},
        {"_ZN63_$LT$I$u20$as$u20$core..iter..traits..collect..IntoIterator$GT$9into_iter", BF_WARNING_UNOPTIMISED_BUILD,
         NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (g_str_has_prefix(symbol, marks[i].prefix))
            bf_warn(warnings, marks[i].warning, marks[i].detail);
}

/* Stripping leaves LLVM's section of counters, and the messages of GCC's library. */
static bool is_sign_of_coverage(Elf *elf, const struct bf_elf_section *section)
{
    size_t names = 0;
    const char *name = elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, section->header.sh_name) : NULL;
    /* In two parts, or boardfit itself would hold it. */
    g_autofree char *message = g_strjoin(":", "profiling", "%s:Cannot open", NULL);
    return g_strcmp0(name, "__llvm_prf_cnts") == 0 ||
           (g_strcmp0(name, ".rodata") == 0 &&
            memmem(section->data->d_buf, section->data->d_size, message, strlen(message)));
}

void bf_build_warn_of_marks(Elf *elf, GPtrArray *warnings)
{
    for (struct bf_elf_section section = {0}; bf_elf_next_section(elf, &section);) {
        GElf_Sym symbol;
        const char *name;
        /* Some libraries refer weakly to a sanitizer, to work with it if it is there. */
        for (int i = 0; (name = bf_elf_symbol(elf, &section, i, &symbol)); i++)
            if (GELF_ST_BIND(symbol.st_info) != STB_WEAK || symbol.st_shndx != SHN_UNDEF)
                warn_of_symbol(warnings, name);
        if (is_sign_of_coverage(elf, &section))
            bf_warn(warnings, BF_WARNING_COVERAGE_BUILD, NULL);
    }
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

bool bf_build_looks_unoptimised(Elf *elf)
{
    enum bf_isa isa = bf_elf_isa(elf);
    /* Code in a static program is mostly the C library's, so main is judged apart. */
    struct bf_reloads in_all = {0}, in_main = {0};
    for (struct bf_elf_section section = {0}; bf_elf_next_section(elf, &section);) {
        GElf_Sym symbol;
        const char *name;
        for (int i = 0; (name = bf_elf_symbol(elf, &section, i, &symbol)); i++)
            if (isa && g_str_equal(name, "main"))
                add_function(&in_main, elf, isa, &symbol);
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
