/* arch.h: the architectures, their optional features, and the classes of the instruction mix. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Picks a row. Outside arch/, code asks the row and never names one of these. */
enum bf_isa { BF_ISA_UNKNOWN, BF_ISA_X86_64, BF_ISA_AARCH64, BF_ISA_ARM, BF_ISA_COUNT };
/* A set of architectures is an unsigned with this bit for each. */
#define BF_ISA_BIT(isa) (1U << (isa))
#define BF_FOR_EACH_ISA(isa) for (enum bf_isa isa = BF_ISA_UNKNOWN + 1; (isa) < BF_ISA_COUNT; (isa)++)

struct bf_arch {
    const char *name;     /* in profiles and JSON, and QEMU's: "aarch64" */
    const char *userland; /* Debian's: "arm64" */
    const char *triplet;  /* "aarch64-linux-gnu" */
    const char *family;   /* "ARM"; one core may run several architectures of a family */
    bool is_target;       /* boards run it, and the model times it */
    unsigned pointer_bytes;
    double address_space_bytes; /* the most that one process can map */
};

/* Aborts on BF_ISA_UNKNOWN, so that it is never taken for another. */
const struct bf_arch *bf_arch(enum bf_isa isa);
/* By either of its names, in any letter case. BF_ISA_UNKNOWN if there is none. */
enum bf_isa bf_isa_named(const char *name);
/* The set of those that boards run. */
unsigned bf_isa_targets(void);
/* The one of the set with the widest pointers, or BF_ISA_UNKNOWN if it is empty. */
enum bf_isa bf_isa_widest(unsigned isas);
/* False if either is unknown. */
bool bf_isa_same_family(enum bf_isa a, enum bf_isa b);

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
