#include "isa/isa.h"

const char *const bf_isa_names[BF_ISA_COUNT] = {
    [BF_ISA_X86_64] = "x86_64", [BF_ISA_AARCH64] = "aarch64", [BF_ISA_ARM] = "arm"};

const char *const bf_userland_names[BF_ISA_COUNT] = {
    [BF_ISA_X86_64] = "amd64", [BF_ISA_AARCH64] = "arm64", [BF_ISA_ARM] = "armhf"};

const char *const bf_feature_names[BF_FEATURE_COUNT] = {
    [BF_FEATURE_DIVIDE] = "divide", [BF_FEATURE_FMA] = "fma",       [BF_FEATURE_ARMV8] = "armv8",
    [BF_FEATURE_CRC32] = "crc32",   [BF_FEATURE_CRYPTO] = "crypto", [BF_FEATURE_LSE] = "lse",
    [BF_FEATURE_RDM] = "rdm",       [BF_FEATURE_RCPC] = "rcpc",     [BF_FEATURE_DOTPROD] = "dotprod",
    [BF_FEATURE_FP16] = "fp16",     [BF_FEATURE_SVE] = "sve",       [BF_FEATURE_ARMV9] = "armv9"};

const char *const bf_mix_names[BF_MIX_COUNT] = {
    [BF_MIX_LOAD] = "load",   [BF_MIX_STORE] = "store", [BF_MIX_BRANCH] = "branch", [BF_MIX_INTEGER] = "integer",
    [BF_MIX_FLOAT] = "float", [BF_MIX_SIMD] = "simd",   [BF_MIX_CRYPTO] = "crypto"};
