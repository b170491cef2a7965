#include "arch/arch.h"

#include <glib.h>

static const struct bf_arch rows[BF_ISA_COUNT] = {
    [BF_ISA_X86_64] = {"x86_64", "amd64", "x86_64-linux-gnu", "x86", false, 8, 0x1p47},
    [BF_ISA_AARCH64] = {"aarch64", "arm64", "aarch64-linux-gnu", "ARM", true, 8, 0x1p48},
    [BF_ISA_ARM] = {"arm", "armhf", "arm-linux-gnueabihf", "ARM", true, 4, 3 * 0x1p30},
};

const char *const bf_feature_names[BF_FEATURE_COUNT] = {
    [BF_FEATURE_DIVIDE] = "divide", [BF_FEATURE_FMA] = "fma",       [BF_FEATURE_ARMV8] = "armv8",
    [BF_FEATURE_CRC32] = "crc32",   [BF_FEATURE_CRYPTO] = "crypto", [BF_FEATURE_LSE] = "lse",
    [BF_FEATURE_RDM] = "rdm",       [BF_FEATURE_RCPC] = "rcpc",     [BF_FEATURE_DOTPROD] = "dotprod",
    [BF_FEATURE_FP16] = "fp16",     [BF_FEATURE_SVE] = "sve",       [BF_FEATURE_ARMV9] = "armv9"};

const char *const bf_mix_names[BF_MIX_COUNT] = {
    [BF_MIX_LOAD] = "load",   [BF_MIX_STORE] = "store", [BF_MIX_BRANCH] = "branch", [BF_MIX_INTEGER] = "integer",
    [BF_MIX_FLOAT] = "float", [BF_MIX_SIMD] = "simd",   [BF_MIX_CRYPTO] = "crypto"};

const struct bf_arch *bf_arch(enum bf_isa isa)
{
    g_assert(isa > BF_ISA_UNKNOWN && isa < BF_ISA_COUNT);
    return &rows[isa];
}

enum bf_isa bf_isa_named(const char *name)
{
    BF_FOR_EACH_ISA (isa)
        if (!g_ascii_strcasecmp(name, bf_arch(isa)->name) || !g_ascii_strcasecmp(name, bf_arch(isa)->userland))
            return isa;
    return BF_ISA_UNKNOWN;
}

unsigned bf_isa_targets(void)
{
    unsigned targets = 0;
    BF_FOR_EACH_ISA (isa)
        targets |= bf_arch(isa)->is_target ? BF_ISA_BIT(isa) : 0;
    return targets;
}

enum bf_isa bf_isa_widest(unsigned isas)
{
    enum bf_isa widest = BF_ISA_UNKNOWN;
    BF_FOR_EACH_ISA (isa)
        if (isas & BF_ISA_BIT(isa) && (!widest || bf_arch(isa)->pointer_bytes > bf_arch(widest)->pointer_bytes))
            widest = isa;
    return widest;
}

bool bf_isa_same_family(enum bf_isa a, enum bf_isa b)
{
    return a && b && g_str_equal(bf_arch(a)->family, bf_arch(b)->family);
}
