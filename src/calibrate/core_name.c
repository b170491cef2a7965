#include "calibrate/core_name.h"

#include "arch/arch.h"
#include "util/figure.h"
#include "util/kernel_file.h"

#include <sys/auxv.h>

enum { ARM = 0x41, NVIDIA = 0x4e, QUALCOMM = 0x51 };

static const struct {
    unsigned implementer, part;
    const char *id, *stands_for;
} parts[] = {
#include "modelled_cores.inc"
    /* Linux reports the Cortex-A17 of an RK3288 by its earlier name, A12. */
    {ARM, 0xc0d, "cortex-a17", NULL},
    /* Part numbers are those of Linux's asm/cputype.h. Which core is nearest is assumed, from width and generation. */
    {ARM, 0xd01, "cortex-a35", "Cortex-A32"},
    {ARM, 0xd0a, "cortex-a73", "Cortex-A75"},
    {ARM, 0xd0c, "cortex-a76", "Neoverse N1"},
    {ARM, 0xd0d, "cortex-a78", "Cortex-A77"},
    {ARM, 0xd40, "cortex-a78", "Neoverse V1"},
    {ARM, 0xd44, "cortex-a78", "Cortex-X1"},
    {ARM, 0xd46, "cortex-a520", "Cortex-A510"},
    {ARM, 0xd47, "cortex-a720", "Cortex-A710"},
    {ARM, 0xd48, "cortex-a720", "Cortex-X2"},
    {ARM, 0xd49, "cortex-a720", "Neoverse N2"},
    {ARM, 0xd4b, "cortex-a78", "Cortex-A78C"},
    {ARM, 0xd4d, "cortex-a720", "Cortex-A715"},
    {ARM, 0xd4e, "cortex-a720", "Cortex-X3"},
    {ARM, 0xd4f, "cortex-a720", "Neoverse V2"},
    {NVIDIA, 0x003, "cortex-a72", "Denver 2"},
    {NVIDIA, 0x004, "cortex-a76", "Carmel"},
    {QUALCOMM, 0x800, "cortex-a73", "Kryo 2xx Gold"},
    {QUALCOMM, 0x801, "cortex-a53", "Kryo 2xx Silver"},
    {QUALCOMM, 0x803, "cortex-a55", "Kryo 3xx Silver"},
    {QUALCOMM, 0x804, "cortex-a76", "Kryo 4xx Gold"},
    {QUALCOMM, 0x805, "cortex-a55", "Kryo 4xx Silver"},
};

double bf_cpu_has_feature(const char *cpuinfo, const char *feature)
{
    g_autofree char *line = bf_field_text(cpuinfo, "Features");
    g_auto(GStrv) features = g_strsplit(line ? line : "", " ", -1);
    return line ? g_strv_contains((const char *const *)features, feature) : BF_UNKNOWN;
}

/* Where /proc/cpuinfo is of another machine, as under an emulator. 0 if the register cannot be read. */
static unsigned long main_id_register(void)
{
    unsigned long midr = 0;
#ifdef __aarch64__
    if (getauxval(AT_HWCAP) & HWCAP_CPUID)
        __asm__("mrs %0, midr_el1" : "=r"(midr));
#endif
    return midr;
}

/* The commonest core with the same features, so that it runs the same programs. */
static const char *guess_by_features(const char *entry)
{
    if (bf_cpu_has_feature(entry, "atomics") == 1)
        return "cortex-a76";
    if (bf_known_or(bf_cpu_has_feature(entry, "crc32"), BF_ISA_HOST == BF_ISA_AARCH64) != 0)
        return "cortex-a53";
    return bf_cpu_has_feature(entry, "idiva") == 0 ? "cortex-a9" : "cortex-a7";
}

struct bf_core_name bf_core_name_of(const char *cpuinfo_entry)
{
    const unsigned long midr = main_id_register();
    const double implementer = bf_known_or(bf_field_number(cpuinfo_entry, "CPU implementer"), midr >> 24 & 0xFF);
    const double part = bf_known_or(bf_field_number(cpuinfo_entry, "CPU part"), midr >> 4 & 0xFFF);
    const enum bf_isa host = BF_ISA_HOST;
    if (implementer == 0 && host == BF_ISA_X86_64)
        return (struct bf_core_name){.id = "x86_64"};
    struct bf_core_name name = {guess_by_features(cpuinfo_entry), "an unidentified core"};
    if (implementer > 0)
        g_snprintf(name.stands_for, sizeof name.stands_for, "part %#x of maker %#x", (unsigned)part,
                   (unsigned)implementer);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].implementer == implementer && parts[i].part == part) {
            name.id = parts[i].id;
            g_strlcpy(name.stands_for, parts[i].stands_for ? parts[i].stands_for : "", sizeof name.stands_for);
            break;
        }
    }
    return name;
}
