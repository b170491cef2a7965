/* isa.h: instruction sets, their optional features, and the classes of the instruction mix. */
#pragma once

enum bf_isa { BF_ISA_UNKNOWN, BF_ISA_X86_64, BF_ISA_AARCH64, BF_ISA_ARM, BF_ISA_COUNT };
/* As in a profile: "x86_64", "aarch64", "arm". Null for BF_ISA_UNKNOWN. */
extern const char *const bf_isa_names[BF_ISA_COUNT];
/* As Debian names them: "amd64", "arm64", "armhf". */
extern const char *const bf_userland_names[BF_ISA_COUNT];

#if defined(__x86_64__)
#define BF_ISA_HOST BF_ISA_X86_64
#elif defined(__aarch64__)
#define BF_ISA_HOST BF_ISA_AARCH64
#else
#define BF_ISA_HOST BF_ISA_ARM
#endif

/* What an ARM core may lack. A set of them is an unsigned with bit N for feature N. */
enum bf_feature {
    BF_FEATURE_DIVIDE,
    BF_FEATURE_FMA,   /* VFPv4 */
    BF_FEATURE_ARMV8, /* the AArch32 instructions that ARMv8 added */
    BF_FEATURE_CRC32,
    BF_FEATURE_CRYPTO, /* AES, PMULL, SHA-1 and SHA-256 */
    BF_FEATURE_LSE,
    BF_FEATURE_RDM,
    BF_FEATURE_RCPC,
    BF_FEATURE_DOTPROD,
    BF_FEATURE_FP16,
    BF_FEATURE_SVE,
    BF_FEATURE_ARMV9, /* anything else past ARMv8.2: SHA-3, SHA-512, I8MM, BF16... */
    BF_FEATURE_COUNT
};
#define BF_FEATURE(name) (1U << BF_FEATURE_##name)
extern const char *const bf_feature_names[BF_FEATURE_COUNT];

/* An ARM instruction counts under one class, or under load and store if it is atomic. An x86 instruction that loads
 * and adds counts under both. */
enum bf_mix {
    BF_MIX_LOAD,
    BF_MIX_STORE,
    BF_MIX_BRANCH,
    BF_MIX_INTEGER,
    BF_MIX_FLOAT,
    BF_MIX_SIMD,
    BF_MIX_CRYPTO,
    BF_MIX_COUNT
};
extern const char *const bf_mix_names[BF_MIX_COUNT];
