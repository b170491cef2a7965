#include "calibrate/core_name.h"

#include "arch/arch.h"
#include "arch/host.h"
#include "util/figure.h"
#include "util/kernel_file.h"

/* The build makes the rows from db/cores.csv and db/core_stand_ins.csv. */
static const struct {
    unsigned implementer, part;
    const char *id, *stands_for;
} parts[] = {
#include "core_parts.inc"
};

double bf_cpu_has_feature(const char *cpuinfo, const char *feature)
{
    g_autofree char *line = bf_field_text(cpuinfo, "Features");
    g_auto(GStrv) features = g_strsplit(line ? line : "", " ", -1);
    return line ? g_strv_contains((const char *const *)features, feature) : BF_UNKNOWN;
}

/* The commonest core with the same features, so that it runs the same programs. */
static const char *guess_by_features(const char *entry, bool is_64_bit)
{
    if (bf_cpu_has_feature(entry, "atomics") == 1)
        return "cortex-a76";
    if (bf_known_or(bf_cpu_has_feature(entry, "crc32"), is_64_bit) != 0)
        return "cortex-a53";
    return bf_cpu_has_feature(entry, "idiva") == 0 ? "cortex-a9" : "cortex-a7";
}

struct bf_core_name bf_core_name_of(const char *cpuinfo_entry)
{
    /* The register serves where /proc/cpuinfo is another machine's, as under an emulator. */
    const unsigned long midr = bf_midr_read();
    const double implementer = bf_known_or(bf_field_number(cpuinfo_entry, "CPU implementer"), midr >> 24 & 0xFF);
    const double part = bf_known_or(bf_field_number(cpuinfo_entry, "CPU part"), midr >> 4 & 0xFFF);
    const struct bf_arch *host = bf_arch(BF_ISA_HOST);
    if (implementer == 0 && !host->is_target)
        return (struct bf_core_name){.id = host->name};
    struct bf_core_name name = {guess_by_features(cpuinfo_entry, host->is_target && host->pointer_bytes == 8),
                                "an unidentified core"};
    if (implementer > 0)
        g_snprintf(name.stands_for, sizeof name.stands_for, "part %#x of maker %#x", (unsigned)part,
                   (unsigned)implementer);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].implementer == implementer && parts[i].part == part) {
            name.id = parts[i].id;
            g_strlcpy(name.stands_for, parts[i].stands_for, sizeof name.stands_for);
            break;
        }
    }
    return name;
}
