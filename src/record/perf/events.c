/* The codes are those of Linux 6.12's perf event tables and of libpfm 4.13. An event that a core lacks still opens,
 * and reads 0, so a family lists only what its cores are known to have. */
#include "record/perf/events.h"

#include "util/kernel_file.h"

#include <linux/perf_event.h>
#include <string.h>

// clang-format off
#define RAW(role, code, names) [BF_ROLE_##role] = {BF_EVENT_RAW, code, names}
#define SPECULATIVE(role, code, names) [BF_ROLE_##role] = {BF_EVENT_RAW | BF_EVENT_SPECULATIVE, code, names}
#define GENERIC(role, id) [BF_ROLE_##role] = {BF_EVENT_GENERIC, PERF_COUNT_HW_##id, NULL}
#define NAMED(role, names) [BF_ROLE_##role] = {0, 0, names}

/* The generic cache events are left out: they mean another cache level on each kind of CPU. */
static const struct bf_family generic = {.name = "unlisted core", .events = {
    GENERIC(INSTRUCTIONS, INSTRUCTIONS),
    GENERIC(CYCLES, CPU_CYCLES),
    GENERIC(BRANCHES, BRANCH_INSTRUCTIONS),
    GENERIC(BRANCH_MISSES, BRANCH_MISSES),
}};

static const struct bf_family intel = {.name = "unlisted Intel core", .base = &generic, .events = {
    RAW(LAST_LEVEL_MISSES, 0x412E, NULL),
    NAMED(L1D_MISSES, "L1D:REPLACEMENT"),
    NAMED(LOADS, "MEM_INST_RETIRED:ALL_LOADS MEM_UOPS_RETIRED:ALL_LOADS"),
    NAMED(STORES, "MEM_INST_RETIRED:ALL_STORES MEM_UOPS_RETIRED:ALL_STORES"),
}};
static const struct bf_family intel_shared = {.name = "Intel E-core", .tables = "",
                                              .base = &generic, .events = {
    RAW(LAST_LEVEL_MISSES, 0x412E, "LONGEST_LAT_CACHE:MISS"),
    RAW(LOADS, 0x81D0, "MEM_INST_RETIRED:ALL_LOADS"),
    RAW(STORES, 0x82D0, "MEM_INST_RETIRED:ALL_STORES"),
}};
static const struct bf_family skylake = {.name = "Intel Skylake to Rocket Lake", .tables = "skl skx clx icl icx",
                                         .fma_counts_twice = true, .base = &intel_shared, .events = {
    RAW(L1D_MISSES, 0x0151, "L1D:REPLACEMENT"),
    RAW(FLOAT, 0x03C7, "FP_ARITH_INST_RETIRED:SCALAR FP_ARITH_INST_RETIRED:SCALAR_DOUBLE:SCALAR_SINGLE"),
    RAW(SIMD, 0xFCC7, NULL),
}};
static const struct bf_family golden_cove = {.name = "Intel Alder Lake to Meteor Lake P-core", .tables = "spr",
                                             .fma_counts_twice = true, .base = &skylake, .events = {
    RAW(MORE_SIMD, 0xBFE7, NULL),
}};
/* From later releases' tables. Intel calls the 48 KiB cache of these cores L0. */
static const struct bf_family lion_cove = {.name = "Intel Lunar Lake to Panther Lake P-core", .tables = "",
                                           .fma_counts_twice = true, .base = &intel_shared, .events = {
    RAW(L1D_MISSES, 0x0151, NULL),
    RAW(FLOAT, 0x03C7, NULL),
    RAW(SIMD, 0x3CC7, NULL),
}};

static const struct bf_family amd = {.name = "unlisted AMD core", .base = &generic, .events = {
    NAMED(LOADS, "LS_DISPATCH:LD_DISPATCH:LD_ST_DISPATCH"),
    NAMED(STORES, "LS_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH"),
}};
/* Misses must include prefetches, or a program that streams through memory seems to have next to none. Event 0x43 has
 * only demand fills of L1, 0x44 (from Zen 3) its prefetches too, and 0x72 the prefetches of L2 that reach DRAM. */
static const struct bf_family zen = {.name = "AMD Zen", .base = &generic, .events = {
    RAW(LOADS, 0x0529, "LS_DISPATCH:LD_DISPATCH:LD_ST_DISPATCH"),
    RAW(STORES, 0x0629, "LS_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH"),
    RAW(LAST_LEVEL_MISSES, 0x4844, NULL),
    RAW(PREFETCH_MISSES, 0x1F72, NULL),
}};
static const struct bf_family zen2 = {.name = "AMD Zen 2", .tables = "amd64_fam17h_zen2",
                                      .simd_as_float = true, .base = &zen, .events = {
    RAW(L1D_MISSES, 0xC860, NULL),
    RAW(LAST_LEVEL_MISSES, 0x4843, NULL),
    RAW(PREFETCH_MISSES, 0xFF72, NULL),
    RAW(FLOAT, 0x04CB, "RETIRED_MMX_FP_INSTRUCTIONS:SSE_INSTR"),
}};
static const struct bf_family zen3 = {.name = "AMD Zen 3", .tables = "amd64_fam19h_zen3",
                                      .simd_as_float = true, .base = &zen2, .events = {
    RAW(L1D_MISSES, 0x5F44, NULL),
    RAW(LAST_LEVEL_MISSES, 0x4844, NULL),
}};
static const struct bf_family zen4 = {.name = "AMD Zen 4 or Zen 5", .tables = "amd64_fam19h_zen4",
                                      .simd_has_crypto = true, .base = &zen, .events = {
    RAW(L1D_MISSES, 0xFF44, NULL),
    RAW(FLOAT, 0x0F0A, "RETIRED_FP_OPS_BY_TYPE:SCALAR_ALL"),
    RAW(SIMD, 0xF00A, "RETIRED_FP_OPS_BY_TYPE:VECTOR_ALL"),
    RAW(MORE_SIMD, 0xF00B, "RETIRED_INT_OPS:SSE_AVX_ALL"),
    RAW(CRYPTO, 0x500B, "RETIRED_INT_OPS:SSE_AVX_AES"),
    RAW(MORE_CRYPTO, 0x600B, "RETIRED_INT_OPS:SSE_AVX_SHA"),
}};

/* Raw codes even for the basic events: in Linux 6.1, a generic one cannot be aimed at one cluster's PMU. */
static const struct bf_family arm_base = {.name = "ARM", .events = {
    RAW(INSTRUCTIONS, 0x08, "INST_RETIRED"),
    RAW(CYCLES, 0x11, "CPU_CYCLES"),
    RAW(BRANCH_MISSES, 0x10, "BRANCH_MISPRED"),
    RAW(L1D_MISSES, 0x03, "L1D_CACHE_REFILL"),
}};
/* Each of these is optional, and is dropped unless the PMU lists it. */
static const struct bf_family arm = {.name = "unlisted ARM core", .tables = "", .base = &arm_base, .events = {
    RAW(BRANCHES, 0x21, NULL),
    RAW(LOADS, 0x06, NULL),
    RAW(STORES, 0x07, NULL),
    RAW(LAST_LEVEL_MISSES, 0x37, NULL),
}};
static const struct bf_family cortex_a7 = {.name = "Cortex-A7 or A53", .tables = "arm_ac7 arm_ac53",
                                           .base = &arm_base, .events = {
    RAW(BRANCHES, 0x0C, "PC_WRITE_RETIRED SW_CHANGE_PC"),
    RAW(LOADS, 0x06, "LD_RETIRED DATA_READS"),
    RAW(STORES, 0x07, "ST_RETIRED DATA_WRITES"),
    RAW(LAST_LEVEL_MISSES, 0x17, "L2D_CACHE_REFILL"),
}};
static const struct bf_family cortex_a9 = {.name = "Cortex-A9", .tables = "arm_ac9", .counts_discarded = true,
                                           .events = {
    RAW(INSTRUCTIONS, 0x68, "INST_OUT_OF_RENAME_STAGE"),
    GENERIC(CYCLES, CPU_CYCLES),
    RAW(BRANCHES, 0x0C, "PC_WRITE"),
    RAW(BRANCH_MISSES, 0x10, "PC_BRANCH_MIS_PRED"),
    RAW(L1D_MISSES, 0x03, "DCACHE_REFILL"),
    RAW(LOADS, 0x06, "DREAD"),
    RAW(STORES, 0x07, "DWRITE"),
    RAW(FLOAT, 0x73, "FP_EXECUTED_INST"),
    RAW(SIMD, 0x74, "NEON_EXECUTED_INST"),
}};
static const struct bf_family cortex_a15 = {.name = "Cortex-A15", .tables = "arm_ac15", .base = &arm_base, .events = {
    RAW(SPECULATED, 0x1B, "INST_SPEC INST_SPEC_EXEC"),
    RAW(LAST_LEVEL_MISSES, 0x17, "L2D_CACHE_REFILL"),
    SPECULATIVE(BRANCHES, 0x76, "PC_WRITE_SPEC INST_SPEC_EXEC_SOFT_PC"),
    SPECULATIVE(LOADS, 0x70, "LD_SPEC INST_SPEC_EXEC_LOAD"),
    SPECULATIVE(STORES, 0x71, "ST_SPEC INST_SPEC_EXEC_STORE"),
    SPECULATIVE(INTEGER, 0x73, "DP_SPEC INST_SPEC_EXEC_INTEGER_INST"),
    SPECULATIVE(SIMD, 0x74, "ASE_SPEC INST_SPEC_EXEC_SIMD"),
    SPECULATIVE(FLOAT, 0x75, "VFP_SPEC INST_SPEC_EXEC_VFP"),
}};
static const struct bf_family cortex_a57 = {.name = "Cortex-A57 or A72", .tables = "arm_ac57", .base = &cortex_a15,
                                            .events = {
    SPECULATIVE(CRYPTO, 0x77, "CRYPTO_SPEC"),
}};
static const struct bf_family cortex_a73 = {.name = "Cortex-A73", .tables = "", .base = &cortex_a57, .events = {
    RAW(BRANCHES, 0x0C, NULL),
}};
static const struct bf_family cortex_a76 = {.name = "Cortex-A55, A76 to X2, or Neoverse", .tables = "arm_n1",
                                            .base = &cortex_a57, .events = {
    RAW(BRANCHES, 0x21, "BR_RETIRED"),
    RAW(BRANCH_MISSES, 0x22, "BR_MIS_PRED_RETIRED"),
    RAW(LAST_LEVEL_MISSES, 0x37, "LL_CACHE_MISS_RD"),
}};

enum { ANY = 0, ARM_LIMITED = 0x41, APPLE = 0x61 };

/* The first row that matches decides. */
static const struct match {
    const char *vendor;
    unsigned family;
    const char *models; /* a list with ranges; NULL for any */
    const char *pmu;    /* NULL for any */
    const struct bf_family *events;
} matches[] = {
    {"GenuineIntel", ANY, NULL, "cpu_atom", &intel_shared},
    {"GenuineIntel", ANY, NULL, "cpu_lowpower", &intel_shared},
    {"GenuineIntel", 6, "0x4e,0x55,0x5e,0x66,0x6a,0x6c,0x7d-0x7e,0x8c-0x8e,0x9e,0xa5-0xa7", NULL, &skylake},
    {"GenuineIntel", 6, "0x8f,0x97,0x9a,0xaa,0xac-0xae,0xb5,0xb7,0xba,0xbf,0xcf", NULL, &golden_cove},
    {"GenuineIntel", 6, "0xbd,0xc5-0xc6,0xcc,0xd5,0xe5", "cpu_core", &lion_cove},
    {"GenuineIntel", 6, "0xaf,0xbe", NULL, &intel_shared},
    {"GenuineIntel", ANY, NULL, "cpu_core", &intel_shared},
    {"GenuineIntel", ANY, NULL, NULL, &intel},
    {"AuthenticAMD", 0x17, "0x30-0xff", NULL, &zen2},
    {"AuthenticAMD", 0x19, "0x10-0x1f,0x60-0xaf", NULL, &zen4},
    {"AuthenticAMD", 0x19, NULL, NULL, &zen3},
    {"AuthenticAMD", 0x1A, NULL, NULL, &zen4},
    {"AuthenticAMD", ANY, NULL, NULL, &amd},
    {"arm", ARM_LIMITED, "0xb76,0xc05,0xc08", NULL, &generic},
    {"arm", ARM_LIMITED, "0xc07,0xd03", NULL, &cortex_a7},
    {"arm", ARM_LIMITED, "0xc09", NULL, &cortex_a9},
    {"arm", ARM_LIMITED, "0xc0f", NULL, &cortex_a15},
    {"arm", ARM_LIMITED, "0xd07-0xd08", NULL, &cortex_a57},
    {"arm", ARM_LIMITED, "0xd09", NULL, &cortex_a73},
    {"arm", ARM_LIMITED, "0xd05,0xd0b-0xd0e,0xd40-0xd42,0xd44,0xd47-0xd49,0xd4b-0xd4c,0xd4f", NULL, &cortex_a76},
    {"arm", APPLE, NULL, NULL, &generic},
    {"arm", ANY, NULL, NULL, &arm},
};
// clang-format on

const struct bf_family *bf_family_of(const struct bf_core_id *core, const char *pmu)
{
    for (const struct match *row = matches; row < matches + G_N_ELEMENTS(matches); row++)
        if (strcmp(row->vendor, core->vendor) == 0 && (row->family == ANY || row->family == core->family) &&
            (!row->models || bf_range_list_count(row->models, core->model, core->model)) &&
            (!row->pmu || strcmp(row->pmu, pmu) == 0))
            return row->events;
    return &generic;
}

const struct bf_pmu_event *bf_family_event(const struct bf_family *family, enum bf_role role)
{
    for (; family; family = family->base)
        if (family->events[role].flags || family->events[role].names)
            return &family->events[role];
    return NULL;
}
